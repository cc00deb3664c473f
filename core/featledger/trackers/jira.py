"""Jira's CSV export, also after a spreadsheet has saved it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from featledger.model.errors import UsageError
from featledger.model.text import plural, shorten
from featledger.notes.wording import is_done_status
from featledger.trackers.issue import JIRA, Issue, TrackerError

KEY = r"[A-Z][A-Z0-9_]{0,254}-[0-9]{1,12}"

_DELIMITERS = ",;\t|"
_HEADER_LINES = 20
_HEADER_LENGTH = 1_000_000  # of a line, as far as the search for the header looks
_SITE = re.compile(r"(https?://[\w.:-]+(?:/[\w.~%-]+)*?)(?:/browse(?:/.*)?)?/*", re.ASCII)
GIVEN_UP = ("cancelled", "canceled", "rejected", "declined", "duplicate")


def parse_site(address: str) -> str:
    """The address up to `/browse`, so that any issue's link will do as well."""
    if site := _SITE.fullmatch(address.strip()):
        return site[1]
    raise UsageError(f"{address!r} is not the address of a Jira site, such as https://jira.example.com.")


def parse_issues(text: str, name: str, site: str) -> Iterator[Issue]:
    # A description can be longer than the module's own limit of 128 KB.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # Each of several joined exports has a byte order mark, and a header of its own.
    text = text.replace("\n\ufeff", "\n")
    skip, delimiter = _find_header(text, name)
    header: list[str] = []
    for line, cells in _rows(text, name, skip, delimiter):
        if not header or _is_header(cells, header):
            header = _names(cells)
        elif len(cells) != len(header):
            raise TrackerError(
                f"{name}, line {line}: this row has {plural(len(cells), 'cell')} and the header has "
                f"{len(header)}. Look for a missing cell or quote, or a {delimiter!r} outside quotes."
            )
        else:
            # Of columns with one name, the first that is filled counts.
            row = {column: cell for column, cell in zip(header[::-1], cells[::-1], strict=True) if cell}
            yield _issue(row, "issuekey" in header, f"{name}, line {line}", site)


def _names(cells: list[str]) -> list[str]:
    names = (re.sub(r"[\s_-]", "", cell).casefold() for cell in cells)
    return ["issuekey" if name in ("key", "workitemkey") else name for name in names]


def _is_header(cells: list[str], known: list[str]) -> bool:
    if not any(cell.casefold() == "summary" for cell in cells):
        return False
    names = _names(cells)
    return "issuekey" in names or names == known


def _find_header(text: str, name: str) -> tuple[int, str]:
    """How many lines stand above the header, and its delimiter."""
    lines = islice(io.StringIO(text, newline=""), _HEADER_LINES)
    readings = [
        (place, delimiter, [cell.strip() for cell in cells if cell.strip()])
        for place, line in enumerate(lines)
        for delimiter in _DELIMITERS
        for cells in csv.reader([line[:_HEADER_LENGTH]], delimiter=delimiter, skipinitialspace=True)
    ]
    # Without a key column only the widest line can be it: "Summary" may also be a title, or some cell's text.
    widest = max(readings, key=lambda reading: len(reading[2]))
    place, delimiter, cells = next((each for each in readings if _is_header(each[2], [])), widest)
    if "summary" not in _names(cells):
        raise TrackerError(
            f"{name} is neither JSON, which starts with [ or {{, nor a CSV with a Summary column. "
            f"Line {place + 1} has: {shorten(', '.join(cells), 120)}. If Jira is set to another language, "
            "export in English, or rename the columns to Summary, Issue key and Status."
        )
    return place, delimiter


def _rows(text: str, name: str, skip: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    lines = islice(io.StringIO(text, newline=""), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise TrackerError(
            f"{name}, line {line}: a quote in this row is never closed, or is followed by more text. "
            'Inside a quoted cell, a quote is written "".'
        ) from error


def _issue(row: dict[str, str], keyed: bool, where: str, site: str) -> Issue:
    key = row.get("issuekey", "").upper()
    if keyed and not re.fullmatch(KEY, key):
        shown = shorten(row.get("issuekey", ""), 40)
        raise TrackerError(f"{where}: the Issue key is {shown!r}, not a key such as SHOP-12.")
    if "summary" not in row:
        raise TrackerError(f"{where}: the Summary is empty.")
    return Issue(JIRA, row["summary"], key, f"{site}/browse/{key}" if site and key else "", _is_done(row))


def _is_done(row: dict[str, str]) -> bool:
    """Teams name their own statuses, but not the three categories."""
    category = row.get("statuscategory", "").casefold()
    if category in ("to do", "in progress", "done"):
        return category == "done"
    status = row.get("status", "")
    resolved = row.get("resolution", "unresolved").casefold() != "unresolved"
    return resolved or is_done_status(status) or status.casefold() in GIVEN_UP
