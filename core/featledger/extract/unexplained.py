"""Tables that nothing a user can reach accounts for: a forgotten feature, or a dead one."""

from collections.abc import Sequence

from featledger.curate.likeness import words_of
from featledger.extract.finds import Command, Entrance, Find, Model, Page, Route, Service

_BOOKKEEPING = words_of("schema migrations alembic version ar internal metadata prisma drizzle")


def unexplained(finds: Sequence[Find]) -> list[Model]:
    names: set[str] = set()
    for find in finds:
        if isinstance(find, Entrance | Service):
            names.update(find.uses, [find.name if isinstance(find, Service) else find.handler])
        if isinstance(find, Route | Page | Command):
            names.add(find.words if isinstance(find, Command) else find.path)
    # By word, the names that have it. A table of two words needs both in one name.
    holders: dict[str, set[str]] = {}
    for name in names:
        for word in words_of(name):
            holders.setdefault(word, set()).add(name)

    def is_named(text: str) -> bool:
        words = words_of(text)
        return words <= _BOOKKEEPING or bool(set.intersection(*(holders.get(word, set()) for word in words)))

    return [
        find
        for find in finds
        if isinstance(find, Model) and not (is_named(find.name) or is_named(find.table or find.name))
    ]
