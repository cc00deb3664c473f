"""What a heading's name says, for where the file's structure does not tell. A name counts as a whole:
"Notes" is reference text, and "Export notes as PDF" is not."""

import re
from collections.abc import Iterable

from featledger.notes.backlog.outline import TITLE_LENGTH, Section

_NUMBER = r"(?:\d{1,4}(?:\.\d{1,3})*[a-z]?[.):]|\d{1,4}(?:\.\d{1,3})+|\d{1,3} [-–—·])\s"
_NUMBERED = re.compile(
    rf"\W{{0,6}}(?:{_NUMBER}|(?:feature|task|item|story|bug|issue|idea) #?\d)", re.IGNORECASE
)
_TICKET = re.compile(
    r"\W{0,6}(?:[A-Z][A-Z0-9]{0,9}(?:-[A-Z]{1,8})?-[A-Z]?\d+[a-z]?|P\d\.\d+|[A-OR-UW-Z][A-Z]{0,2}\d+[a-z]?"
    r"(?:(?<=\d\d)|(?=[.:)\]*]| [-–—·]|$))|#\d+)\b"
)
_STAGE = re.compile(
    r"\W*(?:(?:phase|fase|sprint|milestone|wave|tier|stage|[eé]pica?|priority)\b(?! [a-z]{3})|[vq]\d)", re.I
)
_GROUP = re.compile(
    r"(?:.* )?(?:p\d|now|next|next \w+|later|future|soon|someday|open|active|planned|blocked|deferred|parked"
    r"|critical|high|medium|low|backlog|priority|to ?do|in progress|inbox|icebox|to have|debt|wins|ideas"
    r"|bugs|features|issues|tasks|items|questions|improvements|enhancements|follow ?ups|found|noticed|term"
    r"|pendientes?|offen|ideen)|(?:prioridade?|priorität|priorité) \w+"
)
_KEY = r"legende?|leyenda|legenda|glossary|template|definition of (?:done|ready)|图例"
_REFERENCE = re.compile(
    rf"(?:.* )?(?:{_KEY}|notes|rules|rulings|conventions|guidelines|principles|decisions|specs|log|contents"
    r"|references|definitions|non goals)|how (?:to (?:use|read|add|work)|this|we|it works).*"
    r"|(?:(?:backlog|entry|item|status|priority) )?(?:format|key|workflow|process|summary|overview|values)"
    r"|about(?: this \w+)?|usage|purpose|context|changelog|current (?:state|status)"
)
_EXAMPLES = re.compile(rf"(?:\w+ )?(?:{_KEY})")
_FINISHED = re.compile(
    r"(?<!not )(?<!be )(?<!yet )(?<!when )(?<!once )(?<!ly )\b(?:done|implemented|(?-i:COMPLETE))\b"
    r"|(?<!not )(?<!be )(?<!yet )(?<!partially )\b(?:completed|closed|resolved|shipped|archived?|dropped"
    r"|erledigt|hecho|completad[oa]s?|concluíd[oa]s?|terminé)\b|^\W*(?:recently )?(?:done|fixed)\b|已完成",
    re.IGNORECASE,
)
_WAITING = re.compile(r"\b(?:priority|open|to ?do|next|remaining|pending|future|later)\b", re.IGNORECASE)
_STILL_TO_DO = re.compile(
    r"\W*(?:next|remaining|still|to ?do|pending|future|later|open|outstanding|follow[ -]?ups?)\b"
    r"[\w ]{0,20}\W*",
    re.IGNORECASE,
)
_TAIL = re.compile(r"[(:（]|\s[-–—]\s|(?<=\w)[^\w✅✔✓]{0,3}[✅✔✓]|(?<=[a-z]) (?:DONE|COMPLETED?)\b")
_TAG = re.compile(r"\(([^()]+)\)$")
_WORD = re.compile(r"[\u3040-\u9fff]{2}|p\d\b|[^\W\d]+")


def words(title: str) -> list[str]:
    return _WORD.findall(title.lower())


def has_ticket(text: str) -> bool:
    return bool(_TICKET.match(text))


def is_numbered(section: Section) -> bool:
    return bool(_NUMBERED.match(section.title))


def is_group(section: Section) -> bool:
    """Whether it is named after a stage, a state or a kind of work."""
    holds = bool(section.bullets or section.tables or section.children)
    if _STAGE.match(section.title):
        return holds or not section.prose
    name = _name(section.title)
    halves = section.title[:TITLE_LENGTH].split(" / ")
    if holds and len(halves) > 1 and all(_names_kind(_name(half)) for half in halves):
        return True
    # With only prose below it, "Later: export all notes" is an entry.
    length = len(name if holds or not section.prose else words(section.title))
    named = _GROUP.fullmatch(" ".join(name)) or _FINISHED.search(" ".join(name))
    return length <= _longest_name(section) and bool(named)


def _names_kind(name: list[str]) -> bool:
    return len(name) <= 2 and bool(_GROUP.fullmatch(" ".join(name)))


def tag(section: Section) -> str:
    """What stands in brackets at the end of its title."""
    found = _TAG.search(section.title[:TITLE_LENGTH])
    return found[1].casefold() if found else ""


def is_ticked(section: Section) -> bool:
    return section.title.startswith(("✅", "✔", "✓"))


def openings(lines: Iterable[str]) -> set[str]:
    """What each line or title says before its colon, dash or bracket, without markup."""
    heads = (_TAIL.split(line[:TITLE_LENGTH], maxsplit=1)[0] for line in lines)
    return {" ".join(re.findall(r"\w+", head.casefold())) for head in heads} - {""}


def names_reference(section: Section) -> bool:
    name = _name(section.title)
    short = len(name) <= _longest_name(section) or name[0] == "how"
    return short and bool(section.titles() and _REFERENCE.fullmatch(" ".join(name)))


def names_examples(label: str) -> bool:
    """Whether even the checkboxes under this heading or label only explain, as a legend's do."""
    return bool(_EXAMPLES.fullmatch(" ".join(_name(label))))


def names_open_work(label: str) -> bool:
    """Whether the list under this label is still to do, as "Next steps" is under a finished heading."""
    return bool(_STILL_TO_DO.fullmatch(label))


def is_reference(section: Section) -> bool:
    return names_reference(section) or (section.parent is not None and is_reference(section.parent))


def is_finished_group(section: Section) -> bool:
    """Whether it or a heading above it is finished. A mark after a topic does not reach open work below."""
    waits = False
    for title in section.titles():
        if _FINISHED.search(" ".join(_name(title)) if waits else title):
            return True
        waits = waits or bool(_WAITING.search(title))
    return False


def _name(title: str) -> list[str]:
    return words(_TAIL.split(title[:TITLE_LENGTH], maxsplit=1)[0])


def _longest_name(section: Section) -> int:
    return 3 if len(section.titles()) == 1 else 2
