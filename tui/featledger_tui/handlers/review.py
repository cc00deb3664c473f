"""Accepting and restoring outside edits. Nothing is settled that the person has not been shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from featledger.model.findings import Finding, FindingKind
from featledger.model.reviews import reviews_for
from featledger.model.text import plural, shorten
from featledger_tui.panes.diff_text import describe_changes

if TYPE_CHECKING:
    from featledger_tui.screen import MainScreen

_DONE = {"accept": "Accepted", "restore": "Restored"}


class Reviewing:
    def __init__(self, screen: "MainScreen") -> None:
        self._screen = screen

    async def do_accept(self) -> None:
        await self._settle_selected("accept")

    async def do_restore(self) -> None:
        await self._settle_selected("restore")

    async def do_accept_all(self) -> None:
        await self._confirm("accept", self._covered("accept", None))

    async def do_restore_all(self) -> None:
        await self._confirm("restore", self._covered("restore", None))

    def _covered(self, verb: str, key: str | None) -> Sequence[Finding]:
        assert self._screen.snapshot
        return reviews_for(verb, key, self._screen.snapshot)

    async def _settle_selected(self, verb: str) -> None:
        deck = self._screen.deck
        review = deck.review
        assert review
        reviews = self._covered(verb, review.key)
        deletes = verb == "restore" and review.kind is FindingKind.ADDED
        if len(reviews) == 1 and not deletes and deck.detail.shows(describe_changes(review.changes)):
            self._settle(verb, reviews)
        else:
            await self._confirm(verb, reviews)

    async def _confirm(self, verb: str, reviews: Sequence[Finding]) -> None:
        from featledger_tui.dialogs.edits import ConfirmEdits

        def answered(yes: bool | None) -> None:
            if yes:
                self._settle(verb, reviews)

        await self._screen.app.push_screen(ConfirmEdits(verb, reviews), answered)

    def _settle(self, verb: str, reviews: Sequence[Finding]) -> None:
        for review in reviews:
            if (
                verb == "restore"
                and review.id
                and review.kind in (FindingKind.DEPRECATED, FindingKind.LOST_EDIT)
            ):
                self._screen.own_changes.expect(review.id)
        what = shorten(reviews[0].id or "", 40) if len(reviews) == 1 else plural(len(reviews), "edit")
        self._screen.session.write(getattr(review, verb), reviews, outcome=f"{_DONE[verb]} {what}.")
