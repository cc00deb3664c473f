"""What a person writes about an item, as opposed to what the work on it leaves behind."""

from dataclasses import dataclass, fields, replace

from featledger.model.items import Item


@dataclass(frozen=True, slots=True)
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

    def differences(self, other: "Wording") -> tuple[str, ...]:
        """The names of the fields that differ."""
        return tuple(name for name in FIELDS if getattr(self, name) != getattr(other, name))

    def taking(self, other: "Wording", names: tuple[str, ...]) -> "Wording":
        """This wording with the named fields of another."""
        return replace(self, **{name: getattr(other, name) for name in names})


FIELDS = tuple(field.name for field in fields(Wording))
EXAM_FIELDS = ("title", "description", "steps", "command")  # those that `Item.exam` names
