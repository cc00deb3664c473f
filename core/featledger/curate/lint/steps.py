"""Whether an item's steps do a thing and expect a thing."""

import re
from collections.abc import Iterator, Sequence
from enum import Flag, auto

from featledger.curate.lint import english
from featledger.curate.lint.advice import Fault
from featledger.curate.lint.english import (
    FILE,
    GRAMMAR,
    IDENTIFIER,
    inflected,
    plain,
    unquoted,
    with_s,
    words,
)
from featledger.model.text import shorten
from featledger.model.wording import Wording

_EXAMPLE = "Open a product and press “Add to cart”; the cart lists it with quantity 1"
_ACTING = inflected("acting")
_DOING = plain("acting") | {word for word in _ACTING if word.endswith("ing")}
_THIRD_PERSON = with_s("acting") - plain("acting")
_GESTURES = with_s("gestures") - plain("gestures")
_EXPECTING = with_s("expecting")
_OUTCOMES = inflected("outcomes") | plain("states")
_VAGUE = with_s("vague")
_EMPTY = _VAGUE | with_s("generic") | _EXPECTING | GRAMMAR | {"make", "sure", "have", "has"}
_BUILDING = plain("building")
_ONLY_BUILDING = plain("only_building")
_CODE = with_s("code") - with_s("ambiguous_code") | with_s("parts") - {"field", "fields", "type"}
_PROGRAMS = plain("programs")
_PEOPLE = with_s("people") | {"i"}

_LABEL = re.compile(r"\W*(?:step )?\d+[.:)]\s+|manual(?:ly)?\b:?\s*", re.IGNORECASE)
_CHECKS = r"tests?|specs?|suite|type-?checks?|lint(?:er|ing)?|build|ci|pytest|vitest|jest|tsc|mypy|\w+-check"
_TESTS_PASS = re.compile(
    rf"\b(?:{_CHECKS})\b.{{0,80}}\b(?:pass(?:es|ed|ing)?|succeeds?|green|clean)\b|\btest_\w+"
    r"|^(?:run |write |add )?(?:the |all )?(?:(?:unit|integration|e2e) )?tests?\b"
    r"(?: suite|$| on| for| cover| verify)"
    r"|^(?:unit|integration|e2e) tests?\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(rf"(?<![\w./-])(?:{'|'.join(sorted(_PROGRAMS))}|go(?= test)) [^`'\",;()]+")
_RUNS = re.compile(r"(?:Run|Execute)\b|`?[a-z]")
_CLAUSE = re.compile(r"[,;:.] +| and | then | — ")
_ARROW = re.compile(r"->|=>|→")
_FRAGMENT_WORDS = 5
_CAUSE = frozenset({"when", "after", "given", "if"})


class _Role(Flag):
    ACTS = auto()
    EXPECTS = auto()
    VAGUE = auto()
    TESTS = auto()
    BUILDS = auto()


def step_faults(wording: Wording) -> Iterator[Fault]:
    # A list of files or commands is not prose to judge.
    steps = [step for step in map(_bare, wording.steps) if words(step) and not _is_location(step)]
    prose = [step for step in steps if not _is_command(step)]
    if prose and (reason := _weakness(prose, has_command=bool(wording.command) or prose != steps)):
        yield Fault("weak_steps", reason, _EXAMPLE)


def command_in(step: str) -> str:
    """The command that a step quotes or spells out, with any prose that follows it unquoted."""
    found = _COMMAND.search(step[: english.READ_CHARACTERS])
    return found[0].rstrip(" .:") if found else ""


def _is_location(step: str) -> bool:
    return FILE.fullmatch(step.partition(";")[0]) is not None


def _is_command(step: str) -> bool:
    if (command := command_in(step)) and FILE.search(command) and _RUNS.match(step):
        return True
    return step.split()[0] in _PROGRAMS and not (
        _TESTS_PASS.search(step) or _OUTCOMES.intersection(words(step))
    )


def _bare(step: str) -> str:
    step = step[: english.READ_CHARACTERS].strip()
    return step[label.end() :] if (label := _LABEL.match(step)) else step


def _weakness(steps: Sequence[str], has_command: bool) -> str | None:
    roles = [_role(step) for step in steps]

    def having(role: _Role) -> list[str]:
        return [f"“{shorten(step, 50)}”" for step, own in zip(steps, roles, strict=True) if role in own]

    acts, expects, vague, tests, builds = map(having, _Role)
    if 2 * len(tests) >= len(steps) and not expects and not has_command:
        return f"{tests[0]} is no step: it says neither what to do nor what to see."
    # Steps that open by writing a source file are a work plan, whatever follows.
    is_plan = _Role.BUILDS in roles[0] and (tests or "/" in "".join(FILE.findall(steps[0])))
    if is_plan or 2 * len(builds) >= len(steps) or len(builds) > max(len(expects), 1):
        return f"{builds[0]} says how to build it, not how to try it."
    # Criteria that only say what should hold are checks enough.
    if expects or has_command:
        return None
    if vague and len(vague) + len(acts) + len(tests) >= len(steps) - 1:
        return f"{vague[0]} expects nothing in particular, so any result passes."
    # No list holds every verb, so a longer step may state a result in words that we do not know.
    if all(role or _is_fragment(step) for step, role in zip(steps, roles, strict=True)):
        return "No step says what to expect, so any result passes."
    return None


def _is_fragment(step: str) -> bool:
    """Whether a step only names a thing, unlike "Draft saved on exit"."""
    return len(step.split()) <= _FRAGMENT_WORDS and not any(word.endswith("ed") for word in words(step)[1:])


def _role(step: str) -> _Role:
    if _TESTS_PASS.search(step):
        return _Role.TESTS
    if _builds(step):
        return _Role.BUILDS
    if _ARROW.search(step) or (english.ROUTE.match(step) and _OUTCOMES.intersection(words(step)[1:])):
        return _Role.ACTS | _Role.EXPECTS
    role = _Role(0)
    for place, clause in enumerate(_CLAUSE.split(unquoted(step))):
        prose = words(clause)
        if not prose:
            continue
        verb = prose[1] if prose[0] in _PEOPLE and len(prose) > 1 else prose[0]
        acts = verb in (_ACTING if prose[0] in _PEOPLE else _DOING) and not _is_noun(prose)
        # After a subject, "and list" is as likely a noun as an order.
        if (acts and (place == 0 or role or ":" in step)) or _CAUSE.intersection(prose):
            role |= _Role.ACTS
        if _GESTURES.intersection(prose[1:3]) and not _is_noun(prose) and verb not in _EXPECTING:
            role |= _Role.ACTS
        asks = verb in _EXPECTING or _EXPECTING.intersection(prose[1:]) - {"check", "confirm"}
        if asks or (not acts and (_OUTCOMES.intersection(prose) or _VAGUE.intersection(prose))):
            role |= _Role.VAGUE if _is_vague(clause, prose) else _Role.EXPECTS
        elif verb in _THIRD_PERSON or (verb.endswith("ing") and _OUTCOMES.intersection(prose[1:])):
            role |= _Role.EXPECTS
    return role & ~_Role.VAGUE if _Role.EXPECTS in role else role


def _is_noun(prose: list[str]) -> bool:
    """Whether the first word is a noun, as in "Search results are sorted" and "List shows the note"."""
    return (len(prose) > 2 and prose[-1].endswith("ed") and not GRAMMAR.intersection(prose)) or any(
        word in ("is", "are", "shows", "appears", "returns", "works", "displays") for word in prose[1:3]
    )


def _builds(step: str) -> bool:
    prose = words(step)
    names_code = FILE.search(step) or IDENTIFIER.search(step)
    if prose[0] in _ONLY_BUILDING and not _OUTCOMES.intersection(prose[1:3]):
        return True
    if prose[0] == "in":
        return bool(FILE.match(step, 3))
    return prose[0] in _BUILDING - {"ensure", "connect", "set"} and bool(
        names_code or _CODE.intersection(prose)
    )


def _is_vague(clause: str, prose: list[str]) -> bool:
    if re.search(r"[\d…/_]", clause) and not _VAGUE.intersection(prose):
        return False
    particular = [word for word in prose if word not in _EMPTY]
    # "The upload works correctly" has room for a subject; "verify the result" has none.
    return len(particular) <= (2 if _VAGUE.intersection(prose) - {"correct", "successfully"} else 0)
