from argparse import ArgumentParser, Namespace
from dataclasses import replace

from featledger.gate.edits import edit
from featledger.gate.permissions import require_person
from featledger.gate.transaction import require_writable
from featledger.model.errors import Clash, FeatledgerError, Refused, UsageError
from featledger.model.rules import edit_warning
from featledger.model.snapshot import Entry
from featledger.model.text import shorten
from featledger.model.wording import Wording
from featledger.project import Project
from featledger.snapshot.build import take_snapshot
from featledger_cli.common import (
    add_id,
    add_yes,
    confirm,
    find_allowed,
    project_of,
    show_changed,
    telling_of_approvals,
)
from featledger_cli.terminal import can_ask, tell
from featledger_cli.wording_options import add_wording, given_fields


def add_arguments(parser: ArgumentParser) -> None:
    add_id(parser)
    add_wording(parser, new=False)
    add_yes(parser)


def run(args: Namespace) -> None:
    require_person("edit an item")
    project = project_of(args)
    require_writable(project)
    entry = find_allowed(take_snapshot(project), "edit", args.id)
    if fields := given_fields(args):
        _save(args, project, entry, replace(Wording.of(entry.item), **fields), typed=False)
    else:
        _in_editor(args, project, entry)


def _in_editor(args: Namespace, project: Project, entry: Entry) -> None:
    from featledger.curate import form

    if not (args.yes or can_ask()):
        raise Refused(f"Editing {entry.id} needs a person. Run it on a terminal, or add --yes.")
    text = form.edit_in_editor(form.to_text([Wording.of(entry.item)], [f"Editing {entry.id}."]))
    if text is None:
        raise Refused("The editor ended with an error, so nothing was changed.")
    try:
        wordings = form.from_text(text)
        if len(wordings) != 1:
            raise UsageError(f"The text holds {len(wordings)} items instead of one, so nothing was changed.")
        _save(args, project, entry, wordings[0], typed=True)
    except FeatledgerError as error:
        error.message += f"\nYour draft is in {form.keep_draft(text)}"
        raise


def _save(args: Namespace, project: Project, entry: Entry, wanted: Wording, typed: bool) -> None:
    """Confirm and write the edit. Saving in the editor counts as a yes, unless it costs a proof."""
    shown = Wording.of(entry.item)
    changed = shown.tidied().differences(wanted.tidied())
    if not changed:
        show_changed(args, entry, "Nothing differs, so nothing was changed.")
        return
    # It may have been proven while the editor was open.
    now = take_snapshot(project).find(entry.key) if typed else entry
    if warning := edit_warning(now, Wording.of(now.item).taking(wanted.tidied(), changed)):
        tell(warning)
    if warning or not typed:
        confirm(args, f"Change the {' and '.join(changed)} of {entry.id}, “{shorten(entry.item.title, 40)}”?")
    try:
        with telling_of_approvals(project):
            edited = edit(project, entry.key, shown, wanted)
    except Clash as clash:
        for name in clash.fields:
            clash.message += f"\n  {name} now:   {_hanging(clash.current, name)}"
            clash.message += f"\n  {name} yours: {_hanging(wanted, name)}"
        raise
    waiting = "An outside edit of this item still waits for you: see `featledger review`."
    show_changed(args, edited, "" if edited.accepted else waiting)


def _hanging(wording: Wording, name: str) -> str:
    return wording.as_texts()[name].replace("\n", "\n    ")
