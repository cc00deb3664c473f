"""The four scores of an instruction file. A short file is read whole, so little is asked of it."""

import re
from dataclasses import replace

from featledger.agents.doctor import rules
from featledger.agents.doctor.diagnosis import Check, Grade
from featledger.agents.doctor.document import Document, Line
from featledger.agents.doctor.links import is_local
from featledger.model.text import plural, shorten

EXCELLENT, ACCEPTABLE, LONGEST = 50, 100, 200
_FEW_RULES, _MANY_RULES = 12, 20
_FEW_VAGUE = 3
_PAGE = re.compile(r"(?<![\w./-])(?:[\w./-]+\.(?:mdx?|mdc|rst|adoc)\b|docs?/[\w./-]*)", re.IGNORECASE)
_OWN_NAMES = ("agents.md", "claude.md")


def score(document: Document) -> tuple[Check, ...]:
    if rules.is_english(document):
        found = rules.find_rules(document)
        worded = [_priority(document, found), _checkable(document, found)]
    else:
        reason = "Not scored: this score reads English only."
        worded = [Check(name, Grade.SKIPPED, reason) for name in ("priority", "checkable")]
    content = [*worded, _pointers(document)]
    # Many sound files of middling length lack just one of the three.
    if document.length <= LONGEST and sum(bool(check.advice) for check in content) == 1:
        content = [_softened(check) for check in content]
    return (_length(document.length), *content)


def _softened(check: Check) -> Check:
    is_soft = check.grade is Grade.RED and check.name != "checkable"
    return replace(check, grade=Grade.ADVICE) if is_soft else check


def _length(lines: int) -> Check:
    size = plural(lines, "line")
    if lines <= ACCEPTABLE:
        return Check("length", Grade.GOOD, f"{size}: {'excellent' if lines < EXCELLENT else 'acceptable'}.")
    advice = f"Every session pays for each line. Aim for under {EXCELLENT}."
    if lines <= LONGEST:
        return Check("length", Grade.ADVICE, f"{size}: trim.", advice)
    return Check("length", Grade.RED, f"{size}: restructure.", advice)


def _priority(document: Document, found: list[Line]) -> Check:
    if ranking := rules.find_ranking(document):
        return Check("priority", Grade.GOOD, f"Some rules rank above the rest: {_quote(ranking)}.")
    count, stressed = len(found), sum(map(rules.is_stressed, document.prose))
    if count <= _FEW_RULES:
        return Check("priority", Grade.GOOD, f"{plural(count, 'rule')}: too few to need ranking.")
    if 0 < 2 * stressed <= count:
        return Check("priority", Grade.GOOD, f"Capitals set {stressed} of {count} rules above the rest.")
    is_red = count > _MANY_RULES and document.length > ACCEPTABLE
    return Check(
        "priority",
        Grade.RED if is_red else Grade.ADVICE,
        f"{count} rules, {'most of them in capitals' if stressed else 'all of one rank'}.",
        'Put the few that must never be broken first, under "Hard rules", and say which wins in a conflict.',
    )


def _checkable(document: Document, found: list[Line]) -> Check:
    vague = list(filter(rules.is_vague, found))
    concrete, commands = sum(map(rules.is_concrete, found)), rules.count_commands(document)
    tally = f"{plural(commands, 'command')}; of {plural(len(found), 'rule')}, {concrete} concrete"
    tally += f" and {len(vague)} vague"
    if len(vague) >= _FEW_VAGUE and 5 * len(vague) >= len(found):
        return Check(
            "checkable",
            Grade.RED if len(vague) > concrete + commands else Grade.ADVICE,
            f"{tally}, such as {_quote(vague[0])}.",
            "Give each vague rule a command, a path or a number that settles it, or drop it.",
        )
    if concrete or commands:
        return Check("checkable", Grade.GOOD, f"{tally}.")
    return Check(
        "checkable",
        Grade.RED if document.length > ACCEPTABLE else Grade.ADVICE,
        "No rule names a command, a path or a number.",
        "Name at least the command that must pass before a commit.",
    )


def _pointers(document: Document) -> Check:
    texts = [line.text for line in document.prose] + [heading.text for heading in document.headings]
    texts = [re.sub(r"https?://\S+", "", text) for text in texts]
    texts += [link.target for link in document.links if is_local(link.target)]
    named = {name.lower().removeprefix("./").rstrip(".") for text in texts for name in _PAGE.findall(text)}
    if pages := named.difference(_OWN_NAMES):
        return Check("pointers", Grade.GOOD, f"It points to {plural(len(pages), 'other document')}.")
    if document.length < EXCELLENT:
        return Check("pointers", Grade.GOOD, "None, and it is short enough to need none.")
    return Check(
        "pointers",
        Grade.RED if document.length > ACCEPTABLE else Grade.ADVICE,
        "It points to no other document, so all of it is read on every task.",
        "Move each topic to a page in docs/, and leave a link that says when to read it.",
    )


def _quote(line: Line) -> str:
    return f'"{shorten(line.text, 50)}" (line {line.number})'
