"""The item form: the fields above, and what there is to say about them below."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.app import App
from textual.binding import BindingType

from featledger.curate import form as text_form
from featledger.curate.lint.advice import Advice
from featledger.curate.lint.linter import is_dismissed, lint_wording
from featledger.model import rules
from featledger.model.errors import Clash, FeatledgerError, UsageError
from featledger.model.snapshot import Snapshot
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.store.crash_log import explain
from featledger_tui import dialog_keys
from featledger_tui.dialogs.field import Field
from featledger_tui.dialogs.reader import Page
from featledger_tui.dialogs.sheet import Sheet, bindings
from featledger_tui.dialogs.wording_fields import WordingFields
from featledger_tui.editor.drafts import Draft, as_text
from featledger_tui.panes.advice_text import describe_advice
from featledger_tui.panes.item_text import field
from featledger_tui.session import Session
from featledger_tui.styles import BAD, DIM, WARN, key_hints, line, prose
from featledger_tui.terminal import lend_terminal
from featledger_tui.widgets.text_pane import Paragraph


class Form(Sheet[object]):
    """Keeps `draft` in step with the fields, and answers with what its `save` returned."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(dialog_keys.FORM)
    AUTO_FOCUS = ""

    def __init__(self, session: Session, snapshot: Snapshot, draft: Draft, resumed: bool) -> None:
        self._session, self._snapshot, self._draft, self._resumed = session, snapshot, draft, resumed
        self._part, self._problem = 0, ""
        self._discarded: list[Wording] | None = None
        titled = any(part.title for part in draft.parts) or any(
            entry.item.title != entry.item.description for entry in snapshot.entries
        )
        is_new = draft.entry is None or draft.splits
        self._fields = WordingFields(titled, is_new and rules.needs_command(snapshot))
        self._page = Page(self._paragraphs)
        self._page.can_focus = False
        super().__init__(self._fields, self._page)

    def on_mount(self) -> None:
        self._turn_to(0)

    def _turn_to(self, part: int) -> None:
        self._part = part % len(self._draft.parts)
        self._fields.fill(self._draft.parts[self._part])
        self.set_focus(self._fields.first)
        self._redraw()

    def _redraw(self) -> None:
        draft = self._draft
        title, keys = shorten(draft.heading, 50), [("Ctrl+S", "save"), ("Tab", "field")]
        if draft.splits:
            title += f": part {self._part + 1} of {len(draft.parts)}"
            keys = [keys[0], ("Ctrl+N", "next part"), ("Ctrl+B", "back")]
        keys += [("Ctrl+O", "$EDITOR")] + ([] if draft.splits else [("Esc", "close")])
        self.label(line(title), key_hints(*keys))
        self._page.rewrap()

    def _say(self, problem: str) -> None:
        self._problem = problem
        self._page.scroll_line(0)
        self._redraw()

    def _advice(self) -> list[Advice]:
        wording, entry = self._draft.parts[self._part], self._draft.entry
        if not (wording.description or wording.title):
            return []
        advice = lint_wording(
            wording, self._snapshot, entry.key if entry else None, self._session.project.root
        )
        return [each for each in advice if not is_dismissed(each, self._session.dismissed)]

    def _paragraphs(self) -> Iterator[Paragraph]:
        draft = self._draft
        wording = draft.parts[self._part]
        if self._problem:
            yield line(self._problem, f"bold {BAD}")
        if draft.unparsed is not None:
            yield key_hints(("Ctrl+O", "opens the text as you left it"), ("Ctrl+R", "starts over"))
        if draft.clashing:
            yield line("Someone else changed this meanwhile. Nothing was saved.", f"bold {WARN}")
            yield key_hints(("Ctrl+S", "saves yours"), ("Ctrl+T", "takes theirs"))
            for name in draft.clashing:
                yield field("Theirs", prose(f"{name}: ", DIM) + prose(as_text(draft.start[0], name)))
                yield field("Yours", prose(f"{name}: ", DIM) + prose(as_text(wording, name)))
        if self._discarded:
            yield key_hints(("Ctrl+R", "brings your draft back"))
        elif self._resumed:
            yield prose("This is your unsaved draft.  ", WARN) + key_hints(("Ctrl+R", "starts over"))
        if draft.entry and not draft.splits and (warning := rules.edit_warning(draft.entry, wording)):
            yield line(warning, WARN)
        if draft.note:
            yield line(draft.note, DIM)
        for advice in self._advice():
            yield from describe_advice(advice)

    def on_input_changed(self) -> None:
        if (wording := self._fields.wording) != self._draft.parts[self._part]:
            self._draft.parts[self._part], self._problem, self._discarded = wording, "", None
            self._redraw()

    on_text_area_changed = on_input_changed

    async def _catch_up(self) -> None:
        self._draft.parts[self._part] = await self._fields.typed()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "enter":
            return isinstance(self.focused, Field)
        if action == "theirs":
            return bool(self._draft.clashing)
        return action != "part" or self._draft.splits

    async def action_part(self, step: int) -> None:
        await self._catch_up()
        parts = self._draft.parts
        if self._part + step == len(parts) and parts[-1] in self._draft.filled:
            parts.append(replace(self._draft.start[-1], title="", description="", steps=()))
        self._turn_to(self._part + step)

    async def action_theirs(self) -> None:
        await self._catch_up()
        self._draft.take_theirs()
        self._turn_to(0)

    async def action_start_over(self) -> None:
        await self._catch_up()
        if self._discarded:
            self._draft.parts, self._discarded = self._discarded, None
        elif self._draft.touched:
            self._discarded = self._draft.parts
            self._draft.start_over()
        self._problem, self._resumed = "", False
        self._turn_to(0)

    async def action_outside(self, then_save: bool = False) -> None:
        await self._catch_up()
        try:
            await _edit_outside(self.app, self._draft, [advice.message for advice in self._advice()])
        except Exception as error:
            if then_save and not self._draft.touched and isinstance(error, FeatledgerError):
                self._session.done(error.message)
                self.dismiss(None)
            else:
                self._say(explain(error))
            return
        self._problem = ""
        self._turn_to(0)
        if then_save:
            await self.action_save()

    async def action_enter(self) -> None:
        await self.action_save()

    async def action_save(self) -> None:
        """Save the draft. Keys typed ahead wait for the outcome, to land in the list or the form."""
        await self._catch_up()
        draft = self._draft
        if draft.unparsed is not None:
            self._say("The editor's text has not been read, and saving now would lose it.")
            return
        try:
            outcome = await self._session.call(partial(draft.save, draft))
        except Clash as clash:
            draft.rebase(clash.current, clash.fields)
            self._turn_to(0)
            self._say("")
        except Exception as error:
            self._say(explain(error))
        else:
            self._session.drafts.pop(draft.subject, None)
            self._session.refresh()
            self.dismiss(outcome)

    async def action_close(self) -> None:
        await self._catch_up()
        if self._draft.touched:
            self._session.done("Nothing was saved. The same key brings your draft back.")
        self.dismiss(None)


def form_for(session: Session, snapshot: Snapshot, fresh: Draft) -> Form:
    """The form on what was typed for the same subject and never saved, else on the fresh draft."""
    kept = session.drafts.get(fresh.subject)
    draft = replace(kept, save=fresh.save, entry=fresh.entry) if kept and kept.touched else fresh
    session.drafts[draft.subject] = draft
    return Form(session, snapshot, draft, resumed=draft is not fresh)


async def _edit_outside(app: App[Any], draft: Draft, hints: Sequence[str]) -> None:
    """Put what the editor saved in the draft. Text that cannot be used waits there for the next try."""
    shown = draft.unparsed or text_form.to_text(draft.parts, hints)
    text = await lend_terminal(app, lambda: text_form.edit_in_editor(shown))
    if text is None:
        raise UsageError("The editor exited with an error, so nothing was changed.")
    draft.unparsed = text
    parts = text_form.from_text(text)
    if len(parts) > 1 and not draft.splits:
        raise UsageError(
            f"The text holds {len(parts)} items, and this form takes one. A split takes several."
        )
    draft.parts, draft.unparsed = parts or draft.parts, None
    if not parts:
        raise UsageError("The text was left empty, so nothing was changed.")
