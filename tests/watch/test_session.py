from contextlib import closing
from queue import SimpleQueue

from featledger.gate.transitions import block
from featledger.views.session import Done, Failed, LiveSession, Loaded
from support import feature


def test_a_session_with_no_screen_reports_a_write_its_snapshot_and_a_refusal(repo):
    events, seen = SimpleQueue(), []

    def wait_for(fits):
        while not any(map(fits, seen)):
            seen.append(events.get(timeout=60))

    with closing(LiveSession(repo.begin(feature("A")), events.put)) as session:
        session.painted.set()
        session.watch()
        session.write(block, "A", "Later", outcome="Blocked A")
        wait_for(lambda event: isinstance(event, Loaded) and event.snapshot.entries[0].state == "blocked")
        session.write(block, "Z", "Later", outcome="Blocked Z")
        wait_for(lambda event: isinstance(event, Failed) and "no item 'Z'" in event.problem)
    assert [event.outcome for event in seen if isinstance(event, Done)] == ["Blocked A"]
