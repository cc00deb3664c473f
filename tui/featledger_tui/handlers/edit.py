"""The actions that reword and rearrange the list, on one item or on the marked ones."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from featledger.gate import list_edits
from featledger.gate.edits import edit_many
from featledger.gate.undo import stack
from featledger.model.items import State
from featledger.model.snapshot import Entry, list_ids
from featledger.model.text import shorten

if TYPE_CHECKING:
    from featledger_tui.dialogs.form import Form
    from featledger_tui.editor.drafts import Draft
    from featledger_tui.editor.plans import Plans
    from featledger_tui.screen import MainScreen


class Curating:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen, self._app, self._session = screen, screen.app, screen.session
        self._deck = screen.deck

    @property
    def plans(self) -> "Plans":
        from featledger_tui.editor.plans import Plans

        return Plans(self._session.project, self._screen.own_changes)

    async def open(self, draft: "Draft") -> "Form":
        from featledger_tui.editor.launch import form_for

        assert self._screen.snapshot
        form = form_for(self._session, self._screen.snapshot, draft)
        await self._app.push_screen(form, self.saved)
        return form

    def saved(self, outcome: object) -> None:
        from featledger_tui.editor.plans import Saved

        if isinstance(outcome, Saved):
            self._session.done(outcome.message)
            if outcome.new_key:
                self._deck.features.unmark()
                self._deck.features.follow(outcome.new_key)

    async def do_add(self) -> None:
        await self.open(self.plans.add())

    async def do_edit(self, entry: Entry) -> None:
        from featledger_tui.dialogs.sort_into import SortInto

        if len(chosen := self._deck.chosen) == 1:
            await self.open(self.plans.edit(chosen[0]))
            return

        def answered(fields: dict[str, str] | None) -> None:
            if fields:
                outcome = f"Set the {' and '.join(fields)} of {_names(chosen)}."
                self._session.write(edit_many, _keys(chosen), outcome=outcome, **fields)

        await self._app.push_screen(SortInto(chosen), answered)

    async def do_edit_outside(self, entry: Entry) -> None:
        form = await self.open(self.plans.edit(entry))
        await form.action_outside(then_save=True)

    async def do_split(self, entry: Entry) -> None:
        await self.open(self.plans.split(entry))

    async def do_merge(self) -> None:
        await self.open(self.plans.merge(self._deck.chosen))

    def do_move_up(self) -> None:
        self._move(-1, "up")

    def do_move_down(self) -> None:
        self._move(1, "down")

    def _move(self, steps: int, way: str) -> None:
        chosen = self._deck.chosen
        self._session.write(
            list_edits.reorder, _keys(chosen), steps, outcome=f"Moved {_names(chosen)} {way}."
        )

    async def do_deprecate(self, entry: Entry) -> None:
        from featledger_tui.dialogs.confirm import Confirm

        live = [each for each in self._deck.chosen if each.state is not State.DEPRECATED]
        chosen = live or self._deck.chosen
        it, stays = ("it", "It stays") if len(chosen) == 1 else ("them", "They stay")
        if live:
            label, verb = "Deprecate", "deprecate_many"
            question = f"Retire {it}? {stays} in the ledger, so that nobody rebuilds {it}."
        else:
            label, verb, question = "Revive", "revive", f"Put {it} back in line, as not passing?"

        def answered(yes: bool | None) -> None:
            if yes:
                for each in chosen:
                    self._screen.own_changes.expect(each.id)
                self._session.write(
                    getattr(list_edits, verb), _keys(chosen), outcome=f"{label}d {_names(chosen)}."
                )
                self._deck.features.unmark()

        titles = "; ".join(each.item.title for each in chosen)
        await self._app.push_screen(Confirm(f"{label} {_names(chosen)}", titles, question), answered)

    def do_undo(self) -> None:
        self._step("undo", "Undid: {}".format)

    def do_redo(self) -> None:
        self._step("redo", "Redid: {}".format)

    def _step(self, verb: str, outcome: Callable[[str], str]) -> None:
        def work() -> None:

            self._session.done(outcome(getattr(stack, verb)(self._session.project)))

        self._screen.own_changes.undoing()
        self._session.submit(work)


def _keys(entries: list[Entry]) -> list[str]:
    return [entry.key for entry in entries]


def _names(entries: list[Entry]) -> str:
    return shorten(list_ids(entries), 50)
