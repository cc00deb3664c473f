"""What a person writes about an item, as opposed to what the work on it leaves behind."""

from collections.abc import Mapping
from typing import Any

from featledger.model.items import Item
from featledger.model.records import record, replace


@record
class Wording:
    title: str = ""  # empty where the item has one text only, whatever the ledger calls it
    description: str = ""
    steps: tuple[str, ...] = ()
    category: str = ""
    priority: str = ""
    dependencies: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()
    command: str = ""

    @staticmethod
    def of(item: Item) -> "Wording":
        return Wording(
            title="" if item.title == item.description else item.title,
            description=item.description,
            steps=item.steps,
            category=item.category,
            priority=item.priority,
            dependencies=item.dependencies,
            scope=item.scope,
            command=item.command or "",
        )

    def tidied(self) -> "Wording":
        """This wording as a ledger would read it back: no space around a text, and no empty entries."""
        values = {name: getattr(self, name) for name in FIELDS}
        lists = {name: tuple(filter(None, map(str.strip, values.pop(name)))) for name in LIST_FIELDS}
        tidy: dict[str, Any] = {name: text.strip() for name, text in values.items()} | lists
        return Wording(**tidy)

    def differences(self, other: "Wording") -> tuple[str, ...]:
        """The names of the fields that differ."""
        return tuple(name for name in FIELDS if getattr(self, name) != getattr(other, name))

    def as_texts(self) -> dict[str, str]:
        """Every field as text, with a list's entries on lines of their own."""
        values = {name: getattr(self, name) for name in FIELDS}
        return {name: "\n".join(value) if name in LIST_FIELDS else value for name, value in values.items()}

    def with_texts(self, texts: Mapping[str, str]) -> "Wording":
        values: dict[str, Any] = {
            name: tuple(filter(None, text.split("\n"))) if name in LIST_FIELDS else text
            for name, text in texts.items()
        }
        return replace(self, **values)

    def taking(self, other: "Wording", names: tuple[str, ...]) -> "Wording":
        """This wording with the named fields of another."""
        return replace(self, **{name: getattr(other, name) for name in names})


FIELDS: tuple[str, ...] = Wording.__match_args__
LIST_FIELDS = ("steps", "dependencies", "scope")
SPEC_FIELDS = ("title", "description", "steps", "command")  # those that `Item.spec_hash` names
