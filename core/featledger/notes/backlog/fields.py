"""The labelled parts of an entry: its status, its priority and its acceptance criteria."""

import re
from collections.abc import Iterable, Iterator

from featledger.notes.backlog.outline import Section, split_checkbox
from featledger.notes.escapes import unescape
from featledger.notes.wording import is_placeholder, tidy


def _field(names: str) -> re.Pattern[str]:
    """A label at the start of a line or after another field. Its value is the rest of the line."""
    return re.compile(
        rf"(?:^[^\w\n]{{0,8}}|[|·•] \W{{0,2}}| \*\*)(?:{names})[*_ ]{{0,2}}[:：](.*)", re.I | re.M
    )


STATUS = _field("status|state|estado|statut|статус|状态")
_PRIORITY = _field("prio(?:rity|ridade?|rität|rité)?|severity|приоритет|优先级")
_CRITERIA = (
    r"acceptance(?: criteria| tests?)?|(?:success|exit|done) criteria|criteria|ac|dod|done when|done means"
    r"|definition of done|verify|verification|crit[eé]rios? de acepta\w+|crit[eé]rios? de aceit\w+"
    r"|akzeptanzkriterien|critères d.acceptation|критерии при[её]мки|验收(?:标准)?"
)
_CRITERIA_LABEL = re.compile(
    rf"(?:#+ )?\W{{0,4}}(?:{_CRITERIA})(?: \([^()]*\))?[*_]{{0,2}}(?:[:：][*_]{{0,2}}|\.?\*\*|$)(.*)", re.I
)
_PART = re.compile(
    rf"\W*(?:{_CRITERIA}|problem|(?:root )?cause|(?:proposed )?(?:fix|solution)|description|why|what)\W*",
    re.I,
)
_LABEL = re.compile(r"^\*\*([^*\n]{1,30})(?:\*\* ?[:：]|[:：]\*\*)", re.MULTILINE)
_BOLD_OPENING = re.compile(r"\W{0,4}\*\*")
_ITEM = re.compile(r"(\s*)(?:([-+*]|\d{1,9}[.)])\s+)?(.*)")
_RANKS = (
    "critical|urgent|blocker|highest|crítica|kritisch",
    "high|must|alta|hoch|haute|высокий|高",
    "medium|med|normal|should|m[eé]dia|mittel|moyenne|средний|中",
    "low|lowest|could|nice|baja|baixa|niedrig|basse|низкий|低",
)
_ANY_RANK = "|".join(_RANKS)
_RANK = re.compile(rf"\W*(?:P?(\d)|({_ANY_RANK}))\b", re.IGNORECASE)
_GROUP_RANK = re.compile(
    rf"\bP(\d)\b|\bpriori\w+:? (\d|{_ANY_RANK})\b|\b({_ANY_RANK})(?:[ -]priority|[ -](?:to )?have)"
    rf"|^\W*({_ANY_RANK})\W*(?:$|[(—–/])",
    re.IGNORECASE,
)
_TAGGED_RANK = re.compile(
    rf"(?:^\W{{0,4}}|[(\[`]|[—–·|] )(?-i:P)(\d)\b|[(\[]({_ANY_RANK})(?: priority)?[)\]]", re.IGNORECASE
)


def labels(section: Section) -> list[str]:
    """The bold labels of its own paragraphs and outermost bullets."""
    return _LABEL.findall(_own_text(section))


def tracks(section: Section) -> bool:
    """Whether it has a status or a priority of its own, and not one for each paragraph that it lists."""
    text = _own_text(section)
    count = max(len(STATUS.findall(text)), len(_PRIORITY.findall(text)))
    return count == 1 or (count > 1 and len(section.leads) < 2)


def is_field(text: str) -> bool:
    return bool(_LABEL.match(text) or STATUS.match(text) or _PRIORITY.match(text))


def opens_in_bold(text: str) -> bool:
    return bool(_BOLD_OPENING.match(text)) and not is_field(text)


def names_part(name: str) -> bool:
    return bool(_PART.fullmatch(name))


def names_criteria(label: str) -> bool:
    return bool(_CRITERIA_LABEL.match(label))


def status(section: Section) -> str | None:
    return status_in(_own_text(section))


def status_in(text: str) -> str | None:
    found = STATUS.search(text)
    return found[1] if found else None


def priority(title: str, text: str, groups: Iterable[str]) -> int | None:
    """From the entry's own field, a tag in its title, or the nearest heading above it that gives one."""
    field = _PRIORITY.search(text)
    found = (field and _RANK.match(field[1])) or _TAGGED_RANK.search(title)
    if not (found := found or next(filter(None, map(_GROUP_RANK.search, groups)), None)):
        return None
    word = next(filter(None, found.groups())).lower()
    ranks = (rank for rank, names in enumerate(_RANKS) if re.fullmatch(names, word, re.IGNORECASE))
    return int(word) if word.isdecimal() else next(ranks, None)


def criteria(body: str) -> tuple[str, ...]:
    found: list[list[str]] = []
    for begins, text in _criteria_lines(body):
        if begins or not found:
            found.append([])
        found[-1].append(text)
    texts = (unescape(tidy(split_checkbox(" ".join(lines))[1])) for lines in found)
    return tuple(text for text in texts if not is_placeholder(text))


def _criteria_lines(body: str) -> Iterator[tuple[bool, str]]:
    """The lines under a label for criteria, each with whether it begins a criterion."""
    depth: int | None = None  # of the label, if a bullet; -1 if not
    fenced, gap, listed = False, False, False
    for line in body.split("\n"):
        item = _ITEM.match(line)
        assert item
        indent, marker, text = len(item[1]), item[2], item[3].strip()
        fenced ^= text.startswith(("```", "~~~"))
        if fenced or not text or text.startswith(("```", "~~~")):
            gap = True
            continue
        if label := _CRITERIA_LABEL.match(text):
            depth, listed = indent if marker else -1, bool(label[1].strip())
            yield True, label[1].strip().removeprefix("- ")
        elif depth is not None:
            ended = text.startswith("#") or is_field(text) or (gap and listed and not indent)
            if indent <= depth if marker else ended:
                depth = None
            else:
                yield bool(marker) or gap, text
                listed = True
        gap = False


def pairs(section: Section) -> Iterator[str]:
    """Its fields that are written as a table of two columns or as a subheading, each as "label: value"."""
    yield from (": ".join(row.cells) for table in section.tables for row in table[1:] if len(row.cells) == 2)
    yield from (f"{child.title}: {child.prose[0]}" for child in section.children if child.prose)


def _own_text(section: Section) -> str:
    bullets = (b.text.partition("\n")[0] for b in section.bullets if not b.parent and b.box is None)
    return "\n".join([*section.prose, *filter(is_field, bullets), *filter(_is_tracking, pairs(section))])


def _is_tracking(line: str) -> bool:
    return bool(STATUS.match(line) or _PRIORITY.match(line))
