"""Was an item reworded? Its spec is its title, description, steps, command and cwd."""

from featledger.ledger.vocabulary import roles_of
from featledger.model.findings import Change, changes_between
from featledger.model.items import Doubt, Item
from featledger.model.records import replace
from featledger.model.wording import SPEC_FIELDS, Wording


def spec_changes(old: Item | None, new: Item | None) -> tuple[Change, ...]:
    """Every field of the spec that differs. None stands for an item that was added or removed."""
    return changes_between(_spec(old), _spec(new))


def rewordings(old: Item, new: Item) -> tuple[Change, ...]:
    """The changes that may ask for less. Filling an empty field, as with a first command, is none."""
    if old.spec_hash == new.spec_hash:
        return ()
    if old.unsure and old.unsure == new.command:  # confirming it asks for no less
        steps = tuple(step for step in old.steps if step in new.steps or step not in old.unsure)
        old = replace(old, command=new.command, steps=steps, doubt=None, unsure="")
    before = _spec(old)
    # With a title alone, the description is a copy of it until the item gets its own.
    if old.title == old.description == new.title and "description" not in roles_of(old.fields):
        before["description"] = ""
    changes = changes_between(before, spec_texts(new))
    return tuple(change for change in changes if change.old or (change.field == "cwd" and old.command))


def is_first_check(old: Item | None, new: Item) -> bool:
    """Whether the item got a command where it had none, and is otherwise worded as it was."""
    if old is None or old.command or old.unsure or new.doubt or not new.command:
        return False
    return all(change.field in ("command", "cwd") for change in spec_changes(old, new))


def spec_texts(item: Item) -> dict[str, str]:
    """The spec by field, with the title even where it only repeats the description."""
    return _spec(item) | {"title": item.title}


def _spec(item: Item | None) -> dict[str, str]:
    texts = (Wording.of(item) if item else Wording()).as_texts()
    if item and item.doubt == Doubt.LIKE_COMMAND:
        texts["command"] = f"{item.unsure} (unconfirmed)"
    return {name: texts[name] for name in SPEC_FIELDS} | {"cwd": item.cwd if item else ""}
