"""What a backlog's heading is: a group of entries, reference text, or an entry itself."""

import re

from featledger.notes.backlog.outline import Section, split_checkbox
from featledger.notes.wording import is_done_status, is_filed, is_marked_done, tidy

_GROUP = re.compile(
    r"^\W*(?:p\d|(?:phase|fase|sprint|milestone|wave|tier|epic|now|next|later|future|open|done|closed)\b|v\d)"
    r"|\b(?:backlog|priority|to ?do|in progress|inbox|icebox|nice to have|debt|wins|ideas|bugs|features"
    r"|issues|tasks|items|questions|improvements|enhancements|follow-?ups|completed|found|noticed)\b",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"\b(?:notes|legend|rules|rulings|conventions|guidelines|decisions|specs|how to use|how this works"
    r"|template|definition of done|contents|references)\b|^\W*(?:about|format|overview|summary|usage)$",
    re.IGNORECASE,
)
_FINISHED = re.compile(
    r"(?<!not )(?<!be )(?<!not yet )\b(?:done|completed|closed|resolved|shipped|archived?|dropped)\b|已完成",
    re.IGNORECASE,
)
_TICKET = re.compile(r"\W{0,4}(?:[A-Z]{1,8}-\d+|[A-OQ-UW-Z]{1,3}\d{2,}|#\d+)\b")
_FIELD = re.compile(r"^(?:\*\*[^*\n]{1,30}(?:\*\*:|[:：]\*\*)|(?:Status|Priority):)", re.MULTILINE)
STATUS = re.compile(r"^\W{0,4}(?:status|state|estado|状态)\W{0,2}[:：](.*)", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d]+")


def is_reference(section: Section) -> bool:
    return any(map(_REFERENCE.search, section.titles()))


def is_group(section: Section) -> bool:
    return bool(_GROUP.search(section.title))


def is_finished_group(section: Section) -> bool:
    return any(map(_FINISHED.search, section.titles()))


def entry_headings(top: Section) -> set[Section]:
    """The headings that are entries. One level holds them, and its headings decide together."""
    for level in range(1, 7):
        peers = [s for s in top.walk() if s.level == level and s.titles() and not _holds_others(s)]
        if 2 * sum(map(_reads_as_entry, peers)) > len(peers):
            # A level of sentences or prose is no evidence where checkboxes or tables hold the work.
            marked = len(top.boxes()) + sum(len(table) for s in top.walk() for table in s.tables)
            if any(map(is_record, peers)) or marked < len(peers):
                return {s for s in peers if is_record(s) or not _is_bare_group(s)}
    return set()


def is_record(section: Section) -> bool:
    """Whether a heading owns all below it: it has a ticket number, a checkbox or `**Status:**` fields."""
    fields = any(map(_FIELD.search, section.prose)) or _status(section) is not None
    titled = bool(_TICKET.match(section.title)) or split_checkbox(section.title)[0] is not None
    return titled or (fields and not is_group(section))


def is_field(text: str) -> bool:
    return bool(_FIELD.match(text) or STATUS.match(text))


def is_done_heading(section: Section) -> bool:
    if (status := _status(section)) is not None:
        return is_done_status(status)
    box = split_checkbox(section.title)[0]
    if box in ("x", "X") or (box is None and is_marked_done(tidy(section.title))):
        return True
    if is_record(section) and (boxes := section.boxes()):
        return all(box.ticked for box in boxes)
    return section.parent is not None and is_finished_group(section.parent)


def _status(section: Section) -> str | None:
    found = STATUS.search("\n".join([*section.prose, *(bullet.text for bullet in section.bullets)]))
    return found[1] if found else None


def _holds_others(section: Section) -> bool:
    if section.parent is not None and is_reference(section.parent):
        return True
    short = len(_WORD.findall(section.title)) <= (4 if section.level <= 2 else 2)
    return short and is_reference(section) and not is_record(section)


def _is_bare_group(section: Section) -> bool:
    return is_group(section) and (section.level <= 2 or len(section.title.split()) <= 2)


def _reads_as_entry(section: Section) -> bool:
    if is_record(section):
        return True
    if is_group(section) or section.children or section.tables or section.boxes():
        return False
    if any(map(is_filed, (bullet.text for bullet in section.bullets))):
        return False
    if section.prose and not section.bullets:
        return True
    # A short title is a topic; right under the file's title, so is a longer one.
    return len(_WORD.findall(section.title)) >= (3 if len(section.titles()) > 1 else 5)
