"""Which lines are rules, and of what sort. All of this knows English only."""

import re

from featledger.agents.doctor.document import Document, Line
from featledger.curate.lint.english import is_foreign, unquoted, words

_COMMON = re.compile(
    "the|and|with|for|is|are|of|to|not|this|that|when|must|never|always|use|should|be|it|you"
)
_ORDERS = re.compile(
    r"\b(?:must|never|always|should|shall|do not|don['’]t|avoid|prefer|ensure|make sure)\b|^\W*(?:"
    r"use|keep|write|follow|run|add|put|make|be|try|no|only|handle|test|check|name|think|maintain|"
    r"implement|apply|favou?r|prioriti[sz]e|consider|optimi[sz]e|minimi[sz]e|strive|aim|remember|leverage)\s",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"\b(?:(?:clean|good|high.quality|elegant|beautiful|efficient|robust|nice|great|simple|concise),? "
    r"(?:\w+,? ){0,3}(?:code|tests|names|design|software)|best practices?|readab\w+|maintainab\w+|"
    r"proper(?:ly)?|appropriate(?:ly)?|meaningful|descriptive|gracefully|careful(?:ly)?|thorough(?:ly)?|"
    r"(?:as|when|where|if|whenever|wherever) (?:needed|necessary|possible)|common sense|"
    r"good judge?ment|your best|(?:things|it|code|functions) (?:clean|simple|tidy|small|short)|"
    r"well.(?:structured|organi[sz]ed|documented|written|tested)|try to|sensibl[ey]|high.quality)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:^|[\s`$(])(?:(?:npm|pnpm|yarn|bun|deno|uv|poetry|cargo|dotnet|mvn|gradle|flutter|swift|mix) [\w-]|"
    r"go (?:test|vet|build)|make (?:test|check|lint|build)|pytest|ruff|mypy|eslint|tsc\b|npx |\./[\w/]+)|"
    r"^\W*make\b(?! (?:sure|it|a|the)\b)|`(?:make|just|featledger|python3?|bash|sh)\b"
)
# Something to search for or to count: code, a path, an identifier, a limit.
_CONCRETE = re.compile(r"`|\w/[\w*]|\b\w{1,40}\.[a-z]{2,4}\b|[a-z][_A-Z][a-z]|\b\d+ ?(?:%|[a-z]{2})")
_TOP_RANK = re.compile(
    r"\b(?:priorit(?:y|ies)|precedence|non.?negotiables?|invariants?|guardrails?|red lines?|critical|"
    r"(?:hard|golden|core|key|absolute|strict|global|ground|iron|top) (?:\w+ )?(?:rule|constraint|limit)s?|"
    r"mandatory|important(?=\W*$| (?:rule|constraint|note))\w*|"
    r"forbidden|prohibited|boundaries|never|must|do not|don['’]?ts?|p0|tier 1)\b",
    re.IGNORECASE,
)
_RANKING = re.compile(
    r"\b(?:order of (?:priority|precedence|importance)|(?:priority|precedence) order|takes? (?:precedence|"
    r"priority)|(?:highest|top) priority|most important|outranks?|non.?negotiable|"
    r"(?:conflicts?|disagrees?|clash(?:es)?)\b.{0,80}\b(?:wins?|prevails?|follow))\b",
    re.IGNORECASE,
)
_STRESS = re.compile(r"\b(?:MUST|NEVER|ALWAYS|CRITICAL|IMPORTANT|DO NOT|REQUIRED|P0)\b")


def is_english(document: Document) -> bool:
    prose = [word for line in document.prose for word in words(line.text)]
    # By letters, since Chinese and Japanese put no space between words.
    foreign = sum(not letter.isascii() for word in prose for letter in word)
    common = sum(bool(_COMMON.fullmatch(word)) for word in prose)
    orders = sum(bool(_ORDERS.search(line.text)) for line in document.prose)
    if is_foreign(prose):
        return False
    return 10 * foreign <= sum(map(len, prose)) and 25 * (common + orders) >= len(prose)


def find_rules(document: Document) -> list[Line]:
    return [
        line
        for line in document.prose
        if _ORDERS.search(unquoted(line.text)) or (line.listed and is_vague(line))
    ]


def is_vague(line: Line) -> bool:
    return bool(_VAGUE.search(unquoted(line.text))) and not is_concrete(line)


def is_concrete(line: Line) -> bool:
    return bool(_CONCRETE.search(line.text) or _COMMAND.search(line.text))


def is_stressed(line: Line) -> bool:
    return bool(_STRESS.search(unquoted(line.text)))


def count_commands(document: Document) -> int:
    return sum(bool(_COMMAND.search(line.text)) for line in (*document.prose, *document.code))


def ranks_first(title: str) -> bool:
    """Whether a title's first words give its rules priority. A later word may be there by chance."""
    return bool(_TOP_RANK.search(" ".join(title.split()[:4])))


def find_ranking(document: Document) -> Line | None:
    """The heading, label or sentence that sets some rules above the others."""
    titles = [Line(heading.number, heading.text) for heading in document.headings]
    titles += [line for line in document.prose if line.text.endswith(":") and len(line.text) < 40]
    said = (line for line in document.prose if _RANKING.search(line.text))
    return next((title for title in titles if ranks_first(title.text)), None) or next(said, None)
