"""Sweeping a project, and hearing which commands ran."""

import shlex
import sys

from featledger.gate.listener import Listener
from featledger.gate.verification import verify_all
from featledger.model.runs import MERGED_RUN
from support import feature

PYTEST = f"{shlex.quote(sys.executable)} -m pytest"


class Heard(Listener):
    def __init__(self):
        self.ids, self.estimates = [], []

    def started(self, id, command):
        self.ids.append(id)

    def estimated(self, seconds):
        self.estimates.append(seconds)

    @property
    def alone(self):
        return set(self.ids) - {MERGED_RUN}


def claims(commands):
    return [feature(id, "passing", command) for id, command in commands.items()]


def sweep(repo, **options):
    heard = Heard()
    report = verify_all(repo.open(), listener=heard, **options)
    return {result.id: result.verdict for result in report.results}, heard
