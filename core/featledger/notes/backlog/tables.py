"""A Markdown table read as one backlog entry a row."""

import re
from collections.abc import Iterator

from featledger.notes.backlog.names import has_ticket
from featledger.notes.backlog.outline import TITLE_LENGTH, TableRow
from featledger.notes.wording import is_done_status, is_marked_done, is_placeholder, tidy

_ID = re.compile(r"(id|#|no\.?|key|ref|ticket|编号)$")
_STATUS = re.compile(r"(status|state|done|estado|状态|状態|상태)")
_PRIORITY = re.compile(r"(prio|severity|effort|优先级)")
_TITLE = re.compile(
    r"(title|feature|task|item|story|issue|bug|idea|todo|name|what|标题|任务|内容)(?! ?(id|#))"
)
_RANK = re.compile(r"P\d")
_BOLD = re.compile(r"\*\*[^*]+\*\*")
_BREAK = re.compile(r"<br ?/?>")
_DETAIL = re.compile(r"(desc|summary|detail|描述)")


def lists_work(table: list[TableRow]) -> bool:
    """Whether its header is that of a list of work, rather than of a legend or a count."""
    tracked = any(_column(table, names) is not None for names in (_STATUS, _PRIORITY))
    described = any(_column(table, names) is not None for names in (_TITLE, _DETAIL))
    listed = id_column(table) is not None or (tracked and described) or _is_ranked(table)
    return listed and not explains(table)


def _is_ranked(table: list[TableRow]) -> bool:
    """Whether a column holds only priorities, whatever its name. A legend would give each just once."""
    columns = ([tidy(cell) for cell in column] for column in zip(*(r.cells for r in table[1:]), strict=False))
    return any(all(map(_RANK.fullmatch, column)) and len(set(column)) < len(column) for column in columns)


def _is_total(row: TableRow, id_at: int | None) -> bool:
    """Whether it sums up the rows above: it has no id, and a label and a figure, all in bold."""
    filled = [cell for cell in row.cells if cell]
    unnumbered = id_at is not None and not row.cells[id_at]
    return unnumbered and len(filled) > 1 and all(map(_BOLD.fullmatch, filled))


def explains(table: list[TableRow]) -> bool:
    """Whether it is a legend, which says what each status or priority means, or a table of counts."""
    keyed = 0 in (_column(table, _STATUS), _column(table, _PRIORITY))
    if keyed and len(table[0].cells) == 2 and _column(table, _TITLE) is None:
        return True
    cells = [tidy(cell) for row in table[1:] for cell in row.cells[1:]]
    return bool(cells) and all(cell.rstrip("%").isdecimal() for cell in cells)


def row_as_fields(table: list[TableRow], row: TableRow) -> str:
    """The row as Markdown, one field a line."""
    named = zip(table[0].cells, row.cells, strict=False)
    return "\n".join(
        f"- **{tidy(name[:TITLE_LENGTH]) or '#'}:** " + _BREAK.sub("\n  ", cell)
        for name, cell in named
        if cell
    )


def table_entries(table: list[TableRow]) -> Iterator[tuple[TableRow, str, bool | None]]:
    """Each row with its text and whether it is done. Done is None where the row does not say."""
    id_at, status_at, columns = id_column(table), status_column(table), text_columns(table)
    for row in table[1:]:
        cells = [tidy(cell) for cell in row.cells]
        words = [cells[at] for at in columns if not is_placeholder(cells[at])]
        if not words or _is_total(row, id_at):
            continue
        text = ": ".join(words) if id_at is None else f"{cells[id_at]} {': '.join(words)}".strip()
        if is_marked_done(words[0]) or is_marked_done(cells[0]):
            yield row, text, True
        else:
            yield row, text, None if status_at is None else is_done_status(cells[status_at])


def id_column(table: list[TableRow]) -> int | None:
    ticketed = len(table) > 1 and all(
        has_ticket(c) and " " not in c for c in (r.cells[0] for r in table[1:3])
    )
    named = _column(table, _ID)
    return 0 if named is None and ticketed and len(table[0].cells) > 1 else named


def status_column(table: list[TableRow]) -> int | None:
    return _column(table, _STATUS)


def status_of(table: list[TableRow], row: TableRow) -> str:
    at = status_column(table)
    return "" if at is None else row.cells[at]


def text_columns(table: list[TableRow]) -> list[int]:
    named = [at for at in (_column(table, _TITLE), _column(table, _DETAIL)) if at is not None]
    every = range(len(table[0].cells))
    return named or [max(every, key=lambda at: sum(len(row.cells[at]) for row in table))]


def worded_columns(table: list[TableRow], row: TableRow) -> list[int]:
    return [at for at in text_columns(table) if not is_placeholder(tidy(row.cells[at]))]


def as_cell(text: str) -> str:
    return text.replace("|", "\\|")


def _column(table: list[TableRow], names: re.Pattern[str]) -> int | None:
    return next((at for at, cell in enumerate(table[0].cells) if names.match(tidy(cell).lower())), None)
