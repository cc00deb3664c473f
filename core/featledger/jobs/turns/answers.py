"""Reading a planner's, a reviewer's or an evaluator's answer, as models write them. None means unreadable."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from featledger.model.steps import unnumbered
from featledger.model.text import one_line, printable
from featledger.model.wording import Wording
from featledger.shell.join import join_commands

UNREADABLE_PLAN = "It held no whole JSON object with a list of items that each have a description."

_MOST_TRIES = 500  # each failed parse may scan the whole answer
_OPENING = re.compile(r'\[\s*[{"]|\{\s*"')
# A string may be left open, or each quote in it would start another scan to the end of the line.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*[\]}])')
_APPROVES = re.compile(r"approved?|lgtm|accept(ed)?|true")
_SENDS_BACK = re.compile(
    r"((requests?|needs) )?changes?( (requested|needed|required))?|reject(ed)?|revise|not approved|false"
)
_VERDICT_LABEL = re.compile(r"^(final |my )?(verdict|decision) ")
_ANY_VERDICT = re.compile(r"""\bverdict["'*]*+ ?:["'*\s]*+([^"\n]*)""", re.IGNORECASE)
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


class Plan(NamedTuple):
    text: str
    items: list[Wording]  # a dependency is an id, or a place in this list
    covers: list[list[int]]  # for each item, the numbers of the parts of a requirements text that it names


class Review(NamedTuple):
    approved: bool
    comments: list[str]


def read_plan(answer: str) -> Plan | None:
    """Reads the last plan in the answer, since drafts come first."""
    for start, value in _likeliest_first(answer):
        found = value if isinstance(value, list) else _field(value, "items", "features")
        if isinstance(found, list) and (found is not value or all(isinstance(each, dict) for each in found)):
            items = list(map(_wording, found))
            prose = re.sub(r"```\w*\s*\Z", "", answer[:start])
            text = "\n".join(_texts(_field(value, "plan"))) or printable(prose).strip()
            return (
                Plan(text, items, list(map(_covers, found)))
                if all(item.description for item in items)
                else None
            )
    return None


def read_review(answer: str) -> Review | None:
    """Reads the verdict. An approval counts only if nothing else in the answer sends the work back."""
    values = [value for _, value in _values(answer)]
    # Code under review may well hold {"approved": true}, so only the closing object may use such a key.
    closing = values[-1:] if answer.rstrip("` \r\n").endswith("}") else []
    judged = [value for value in values if _field(value, "verdict") is not None] or closing
    reviews = [
        Review(approved, _texts(_field(value, "comments", "comment")))
        for value in judged
        if (approved := _verdict(str(_field(value, "verdict", "decision", "approved")))) is not None
    ]
    lines = [_words(line) for line in answer.splitlines() if _words(line)]
    said = [line for place, line in enumerate(lines) if _is_verdict_line(lines, place)]
    verdicts = [_verdict(_VERDICT_LABEL.sub("", line)) for line in said]
    reviews = [*(Review(each, []) for each in verdicts if each is not None), *reviews]
    if not reviews or (reviews[-1].approved and not all(review.approved for review in reviews)):
        return None
    last = reviews[-1]
    # The last word may be in broken JSON, or in terms that we do not know.
    if last.approved and not all(map(_verdict, _ANY_VERDICT.findall(answer)[-1:])):
        return None
    return last if last.approved or last.comments else Review(False, [printable(answer).strip()])


def read_proposals(answer: str) -> list[str] | None:
    for _, value in _likeliest_first(answer):
        found = value if isinstance(value, list) else _field(value, "lessons", "insights")
        if isinstance(found, list | str):
            worded = (_field(each, "text", "lesson") or each for each in _as_list(found))
            return list(map(one_line, _texts(list(worded))))
    return None


def _likeliest_first(answer: str) -> list[tuple[int, Any]]:
    """The answer's JSON values: objects before bare lists, and the last first."""
    return sorted(_values(answer), key=lambda found: (isinstance(found[1], list), -found[0]))


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each outermost JSON list or object, and where it starts."""
    decoder, end = json.JSONDecoder(strict=False), 0
    text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
    for _ in range(_MOST_TRIES):
        if not (opening := _OPENING.search(text, end)):
            return
        try:
            value, end = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            end = max(error.pos, opening.start() + 1)  # a part of a broken answer must not pass for the whole
        except (ValueError, RecursionError):
            return
        else:
            # A list within a sentence is an example, or an index as in `row["id"]`.
            lead = text[: opening.start()].rpartition("\n")[2]
            if isinstance(value, dict) or not lead.strip():
                yield opening.start(), value


def _field(value: object, *names: str) -> Any:
    fields = {name.strip().lower(): each for name, each in value.items()} if isinstance(value, dict) else {}
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(value: object) -> list[str]:
    """A value as a list of texts. An object, such as a comment with its line, gives its values in a row."""
    texts = (
        ": ".join(map(str, each.values())) if isinstance(each, dict) else str(each)
        for each in _as_list(value)
        if each is not None
    )
    return [printable(text).strip() for text in texts if text.strip()]


def _wording(value: object) -> Wording:
    steps = (line for step in _texts(_field(value, "steps")) for line in step.splitlines())
    return Wording(
        description=" ".join(
            _texts(value if isinstance(value, str) else _field(value, "description", "title"))
        ),
        steps=tuple(unnumbered(_BULLET.sub("", step)) for step in steps),
        category=one_line(", ".join(_texts(_field(value, "category")))),
        command=join_commands(_texts(_field(value, "command", "verification_command"))),
        dependencies=tuple(_texts(_field(value, "after", "dependencies", "depends_on"))),
    ).tidied()


def _covers(value: object) -> list[int]:
    spans = re.findall(r"(\d{1,5})(?: ?- ?(\d{1,5}))?", ", ".join(_texts(_field(value, "covers"))))
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|\?", text.lower()))


def _is_verdict_line(lines: list[str], place: int) -> bool:
    """Whether the line is labelled as the verdict, or alone at either end. "Changes" is a heading."""
    if _VERDICT_LABEL.match(lines[place]) or _VERDICT_LABEL.fullmatch(f"{lines[place - 1]} "):
        return True
    return place in (0, len(lines) - 1) and lines[place] not in ("change", "changes", "true", "false")


def _verdict(text: str) -> bool | None:
    words = _words(text)
    return True if _APPROVES.fullmatch(words) else False if _SENDS_BACK.fullmatch(words) else None
