"""What makes two finds the same one: across rule sets, and from one run to the next."""

from collections.abc import Iterable

from featledger.extract.finds import Action, Command, Find, Model, Page, Route, Service, Todo
from featledger.extract.passes.behaviours import Behaviour
from featledger.extract.urls import shape_of


def key_of(find: Find) -> str:
    match find:
        case Route():
            return f"route {find.method} {shape_of(find.path)}"
        case Page():
            return f"page {shape_of(find.path)}"
        case Action():
            return f"action {find.handler}"
        case Command():
            return f"command {find.words}"
        case Model():
            return f"table {(find.table or find.name).lower()}"
        case Service() | Behaviour():
            return f"{'service' if isinstance(find, Service) else 'test'} {find.name} in {find.file}"
        case Todo():
            return f"todo {find.text}"
    raise TypeError(find)


def distinct(finds: Iterable[Find]) -> list[Find]:
    """The finds without repeats, in file order. A model stands for its table in a migration or a dump."""
    first: dict[object, Find] = {}
    for find in sorted(finds, key=lambda find: isinstance(find, Model) and _is_only_a_table(find)):
        if isinstance(find, Model) and find.table.startswith("_") and _is_only_a_table(find):
            continue  # the ORM's own, such as Prisma's for a many-to-many relation
        own = {Todo: (find.file, find.line), Behaviour: find.line, Action: find.file}.get(type(find))
        first.setdefault((key_of(find), own), find)
    return sorted(first.values(), key=lambda find: (find.file, find.line))


def _is_only_a_table(model: Model) -> bool:
    return model.file.endswith((".sql", "schema.rb")) or "migrat" in model.file
