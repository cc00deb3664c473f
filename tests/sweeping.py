"""Sweeping a project both ways, and hearing which commands ran."""

import shlex
import shutil
import sys

from featledger.gate.checks import Listener
from featledger.gate.verification import verify_all
from featledger.model.runs import MERGED_RUN
from support import Repo, feature, sized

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


def both_ways(repo, commands):
    """The verdicts, which must be those of one command each, and what the merged sweep ran."""
    repo.begin(*claims(commands))
    twin = Repo(shutil.copytree(repo.root, repo.root.with_name("twin"), symlinks=True), init=False)
    verdicts, heard = sweep(repo, jobs=2)
    # What the sweep ran alone has already had its own command's word.
    compared = [id for id in commands if id not in heard.alone] or list(commands)
    twin.write_ledger(*map(twin.item, sized(compared, commands)))
    single, unmerged = sweep(twin, batch=False, jobs=2)
    assert single == {item["id"]: verdicts[item["id"]] for item in twin.items()}
    assert MERGED_RUN not in unmerged.ids
    assert all(item["status"] == repo.item(item["id"])["status"] for item in twin.items())
    return verdicts, heard
