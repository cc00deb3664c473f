"""What `prove` has found in a live session, for as long as it still describes the ledger."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from threading import Lock

from featledger.model.items import State
from featledger.model.proving import Judged, Outcome, Proving
from featledger.model.records import record
from featledger.model.runs import Proof
from featledger.model.snapshot import Snapshot


@record
class ProvingState:
    items: "tuple[Judged, ...]" = ()  # of a person's runs and auto-verify's, until they are taken
    running: bool = False  # a person's run waits or is under way, so `items` may still change
    writing: bool = False  # that run, or the last one, has an agent write tests
    last: "Proving | None" = None  # what the person's last run returned
    problem: str | None = None  # why that run gave no answer

    @property
    def found(self) -> Proving:
        return Proving(self.items)

    @property
    def trouble(self) -> str:
        """Why that run gave no answer, or only part of one."""
        return self.problem or (self.last.problem if self.last and not self.last.cancelled else "")

    @property
    def setup_command(self) -> str:
        return self.last.setup_command if self.last and not self.last.cancelled else ""


class Results:
    """Keeps the latest result for each claim, and tells `on_change` of each new state, on any thread."""

    def __init__(self, on_change: Callable[[ProvingState], object]) -> None:
        self.state = ProvingState()
        self._on_change = on_change
        self._lock = Lock()

    def begin(self, writing: bool = False) -> None:
        self._edit(lambda state: replace(state, running=True, writing=writing, last=None, problem=None))

    def end(self, last: "Proving | None" = None, problem: str | None = None) -> None:
        self._edit(lambda state: replace(state, running=False, last=last, problem=problem))

    def add(self, items: "Iterable[Judged]") -> None:
        def merged(state: ProvingState) -> ProvingState:
            return replace(state, items=tuple({each.key: each for each in (*state.items, *items)}.values()))

        self._edit(merged)

    def drop_unfinished(self) -> None:
        """Drops the guesses that a cancelled run did not get to try."""

        def finished(state: ProvingState) -> ProvingState:
            items = (
                each
                for each in state.items
                if each.outcome is not Outcome.GUESS or each.written or (each.settled and each.passed)
            )
            return replace(state, items=tuple(items))

        self._edit(finished)

    def keep_current(self, snapshot: Snapshot) -> None:
        """Drops the results of items that were bound, reworded, reopened, attested or removed since."""
        if not self.state.items:
            return
        claims = {
            (entry.key, entry.item.spec_hash)
            for entry in snapshot.entries
            if entry.state is State.PASSING and entry.proof not in (Proof.VERIFIED, Proof.ATTESTED)
        }
        self._edit(
            lambda state: replace(
                state, items=tuple(each for each in state.items if (each.key, each.spec_hash) in claims)
            )
        )

    def _edit(self, edit: Callable[[ProvingState], ProvingState]) -> None:
        # Under the lock, so that an older state does not arrive last.
        with self._lock:
            if (state := edit(self.state)) != self.state:
                self.state = state
                self._on_change(state)
