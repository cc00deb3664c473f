"""What the scripted agent can do. It shares the project with a person who may press any key."""

import json
from contextlib import suppress
from threading import Event

from featledger import gate
from featledger.files import replace_if_unchanged
from featledger.harness.blame import blame
from featledger.model.errors import NothingToRun, Refused
from featledger.model.view import Entry
from featledger.snapshot import Project, take_snapshot


class Agent:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.stop = Event()

    def look_at(self, id: str) -> Entry:
        return take_snapshot(self.project).find(id)

    def start(self, id: str) -> bool:
        """False if the gate refuses, because of something the person did."""
        try:
            gate.start(self.project, id)
        except Refused:
            return False
        return True

    def verify(self, id: str) -> None:
        with suppress(Refused, NothingToRun):
            gate.verify(self.project, id, cancel=self.stop)

    def verify_all(self) -> None:
        with suppress(Refused, NothingToRun):
            gate.verify_all(self.project, cancel=self.stop)

    def blame(self, id: str) -> None:
        with suppress(Refused, NothingToRun):
            blame(self.project, id, cancel=self.stop)

    def type_in(self, id: str, **fields: str) -> None:
        """Edit the ledger behind the gate's back."""
        while True:
            before = self.project.ledger.read_bytes()
            ledger = json.loads(before)
            for item in ledger["features"]:
                if item["id"] == id:
                    item.update(fields)
            after = json.dumps(ledger, indent=2, ensure_ascii=False) + "\n"
            if replace_if_unchanged(self.project.ledger, before, after.encode()):
                return
