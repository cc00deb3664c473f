"""Plain SQL, in its own files or in the code's strings: the tables left when all migrations have run."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Model
from featledger.source.nodes import field_text, line_of
from featledger.source.trees import language_of

_PART = r"""(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|\w+)"""
_NAME = rf"{_PART}(?:\.{_PART}){{0,2}}"
# Comments and strings are matched too, so that the statements inside them are passed over.
_STATEMENT = re.compile(
    rf"""(?P<down>--\s*(?:\+goose\s+down|\+migrate\s+down|migrate:down)\b)
    |--[^\n]*|^[ \t]*\#[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'
    |\bcreate\s+(?:(?:or\s+replace|unlogged|virtual|foreign)\s+)?table\s+(?:if\s+not\s+exists\s+)?
        (?P<created>{_NAME})(?=\s*\(|\s+(?:as|like|using)\b)
    |\bdrop\s+table\s+(?:if\s+exists\s+)?(?P<dropped>{_NAME}(?:\s*,\s*{_NAME})*)
    |\b(?:alter|rename)\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?(?P<old>{_NAME})\s+(?:rename\s+)?to\s+(?P<new>{_NAME})
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MENTION = r"(?:CREATE|DROP|ALTER|RENAME|create|drop|alter|rename)\s+(?:\w+\s+)?(?:TABLE|table)\s"
_ROLLBACK = re.compile(r"(?:^|[/._-])(?:down|rollback|undo|revert)(?:\.sql$|/)|/U[\d._]+__", re.IGNORECASE)
_SERIES = re.compile(r"(?:.*/)?(?:migrat\w*|drizzle)/|(?:.*/)?(?=V?\d[^/]*$)", re.IGNORECASE)
_STRINGS = {
    "python": ("string",),
    "go": ("raw_string_literal", "interpreted_string_literal"),
    "rust": ("raw_string_literal", "string_literal"),
}
_BOOKKEEPING = ("schema_migrations", "ar_internal_metadata", "_prisma_migrations", "alembic_version")


def find(codebase: Codebase) -> Iterator[Model]:
    # A file that is in no series stands alone, or a script that resets the database would drop everything.
    series: dict[str, dict[str, Model]] = {}
    names = codebase.files(".sql", ".SQL", ".py", ".go", ".rs", ".ts", ".js", ".mjs", ".cjs")
    for name in sorted((name for name in names if not _ROLLBACK.search(name)), key=_in_order):
        folder = _SERIES.match(name)
        for line, sql in _scripts(codebase, name):
            _apply(series.setdefault(folder[0] if folder else name, {}), name, line, sql)
    tables = {key: model for each in reversed(series.values()) for key, model in each.items()}
    return (model for key, model in tables.items() if key not in _BOOKKEEPING)


def _in_order(name: str) -> list[str]:
    """A sort key for migration names: V2 comes before V10, and V1 before V1.1."""
    parts = re.split(r"(\d+)", name.replace("__", " "))
    return [part.zfill(20) if part.isdigit() else part for part in parts]


def _scripts(codebase: Codebase, name: str) -> Iterator[tuple[int, str]]:
    text, language = codebase.text(name), language_of(name)
    if language is None:
        yield 1, text
    elif (
        ("TABLE" in text or "table" in text)
        and re.search(_MENTION, text)
        and (source := codebase.parse(name))
    ):
        for node in source.nodes(*_STRINGS.get(language, ("string", "template_string"))):
            if node.is_named() and re.search(_MENTION, node.text()) and _runs_forward(node):
                yield line_of(node), re.sub(r"""^\w*#*["'`]+|\\(?=["`])""", "", node.text())


def _runs_forward(string: SgNode) -> bool:
    """Whether a string is SQL that is applied: no docstring, and not in the function that reverts."""
    above = string.ancestors()
    names = (field_text(node, field) for node in above for field in ("name", "key", "left"))
    undoes = any(name.rpartition(".")[2] in ("down", "downgrade") for name in names)
    return above[0].kind() != "expression_statement" and not undoes


def _apply(tables: dict[str, Model], file: str, line: int, sql: str) -> None:
    counted = 0
    for found in _STATEMENT.finditer(sql):
        if found["down"]:
            return
        if found["old"] and _bare(found["old"]).lower() not in tables:
            continue  # it may be a view
        for gone in re.findall(_NAME, found["dropped"] or found["old"] or ""):
            tables.pop(_bare(gone).lower(), None)
        if (table := _bare(found["created"] or found["new"] or "")) and not re.search("[{$%]", table):
            line, counted = line + sql.count("\n", counted, found.start()), found.start()
            tables.setdefault(table.lower(), Model(file=file, line=line, name=table, table=table))


def _bare(name: str) -> str:
    return name.rpartition(".")[2].strip('"`[]')
