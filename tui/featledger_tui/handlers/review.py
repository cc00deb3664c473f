"""Handlers that accept and restore outside edits. Nothing is settled that the person has not been shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from featledger.model.findings import Finding, FindingKind, by_cause
from featledger.model.reviews import held_alike, reviews_for
from featledger.model.text import name_some, plural, shorten

if TYPE_CHECKING:
    from featledger_tui.workspace import Workspace

Verb = Literal["accept", "restore"]


async def settle(ui: "Workspace", verb: Verb) -> None:
    from featledger_tui.panes.diff_text import describe_diff

    review = ui.deck.review
    assert review
    reviews = (
        held_alike(review, ui.shown) if review.is_test_review else reviews_for(verb, review.key, ui.shown)
    )
    deletes = verb == "restore" and review.kind is FindingKind.ADDED
    if len(by_cause(reviews)) == 1 and not deletes and ui.deck.detail.shows(describe_diff(review)):
        _write(ui, verb, reviews)
    else:
        await confirm(ui, verb, reviews)


async def confirm(ui: "Workspace", verb: Verb, chosen: Sequence[Finding] = ()) -> None:
    """Show the chosen edits, or else all, and settle them on a yes."""
    from featledger_tui.dialogs.edits import ConfirmEdits

    reviews = chosen or reviews_for(verb, None, ui.shown)
    await ui.app.push_screen(
        ConfirmEdits(verb, reviews), lambda yes: _write(ui, verb, reviews) if yes else None
    )


def _write(ui: "Workspace", verb: Verb, reviews: Sequence[Finding]) -> None:
    from featledger.gate.review import accept, restore

    for review in reviews:
        if verb == "restore" and review.id and review.kind in (FindingKind.DEPRECATED, FindingKind.LOST_EDIT):
            ui.own_changes.expect(review.id)
    what = shorten(reviews[0].id or "", 40) if len(reviews) == 1 else plural(len(reviews), "edit")
    if all(review.is_test_review for review in reviews):
        what = f"the tests of {name_some([shorten(review.id or '', 20) for review in reviews], 3)}"
    write, done = (accept, "Accepted") if verb == "accept" else (restore, "Restored")
    ui.session.write(write, reviews, outcome=f"{done} {what}.")
