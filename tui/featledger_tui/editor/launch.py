"""Opening the item form."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from textual.app import App

from featledger.model.snapshot import Snapshot
from featledger.model.wording import Wording
from featledger_tui.dialogs.form import Form
from featledger_tui.editor.drafts import Draft
from featledger_tui.session import Session


def form_for(session: Session, snapshot: Snapshot, fresh: Draft) -> Form:
    """The form on what was typed for the same subject and never saved, else on the fresh draft."""
    kept = session.drafts.get(fresh.subject)
    draft = replace(kept, save=fresh.save, entry=fresh.entry) if kept and kept.touched else fresh
    session.drafts[draft.subject] = draft
    return Form(session, snapshot, draft, resumed=draft is not fresh)


def open_new_item(
    app: App[Any], session: Session, snapshot: Snapshot, wording: Wording, save: Callable[[Wording], object]
) -> Awaitable[None]:
    """`save` runs off the UI thread. If it raises, the form stays open with the draft."""
    draft = Draft(("new", wording), "Promote to a new item", (wording,), lambda draft: save(draft.parts[0]))
    return app.push_screen(form_for(session, snapshot, draft))
