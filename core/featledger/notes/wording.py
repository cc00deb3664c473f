"""What the words of a backlog entry tell: the file it names, whether it asks, whether it is done."""

import re

from featledger.model.regex import Regex
from featledger.notes.escapes import CODE_SPAN

_BOLD = Regex(rf"(?<![\w*/])\*\*(?=[^\s*/])(?P<bold>[^*]+)(?<=\S)\*\*|\\.|{CODE_SPAN}")
_PLACEHOLDER = Regex(r"<[^<>]*>|\{\{[^{}]*\}\}|\(?(none|nothing)( yet| here)?\.?\)?|n/a|tbd|\W*", re.I)
_ASK = Regex(r"(?:[—–] ?| --? )[*_]{0,2}ask\b", re.I)
_DONE = (
    r"(?:done|completed?|closed|fixed|resolved|shipped|finished|implemented|delivered|merged|released|dropped"
    r"|cancell?ed|rejected|superseded|obsolete|won'?t ?(?:do|fix)|erledigt|hecho|feito|completad[oa]"
    r"|conclu[ií]d[oa]|implementad[oa]|terminé|готово|сделано)"
)
_DONE_STATUS = Regex(rf"(?!\W*(?:part|in progress))\W*(?:{_DONE}\b|✅|✔|✓|☑|x\]|已?完成|完了)", re.I)
_DONE_MARK = Regex(
    rf"^(?:\S{{1,12}} (?:[—–-] )?)?~~(?:[^~]*~~(?! ?(?-i:[a-z]))|[^~]*$)|~~$"
    rf"|^(?:\S{{1,12}}[\d.:] )?[✅✔✓☑]|[✅✔✓☑]\W?$"
    rf"|[✅✔✓☑]\W{{0,4}}(?:already )?{_DONE}\b|[(\[]{_DONE}(?:[)\]]|,? (?:in |on )?[v#]?\d)"
    rf"|(?:^|[—–:·-] |[(\[])(?=(?-i:[A-Z]{{4}})){_DONE}\b|\s[—–] {_DONE}(?:$| \(| \d)",
    re.I,
)

_WORD = Regex(r"(?:[^\s`'\"()<>,;*|，。：（）\]\[]|\[[\w.]{1,40}\](?!\()|(?<=/)\(\w{1,40}\))+")
_PLACE = Regex(r"(?::\d+(?:[-:]\d+)?|#[\w-]+|::[\w:]+)?[.:!?]{0,3}$")
_LINE = Regex(r"(?::|#L|`?,? \(?lines? )(\d{1,7})\b")
_FILE = Regex(r"[\w@~$+./()\[\]-]*\.([A-Za-z][A-Za-z0-9]{0,9})")
_HOST = Regex(r"[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")
_LIBRARY = Regex(r"(?:node|next|nuxt|vue|react|three|chart|express|xterm|d3)\.js", re.I)
_WELL_KNOWN = Regex(r"(?:.*/)?(?:Makefile|Dockerfile|Gemfile|Justfile|\.env|\.[a-z]+(?:ignore|rc))")
_EXTENSION = Regex(
    "c|cc|cfg|cjs|conf|cpp|cs|css|csv|dart|exs?|go|gradle|h|hpp|html|ini|ipynb|java|jsx?|json|kts?|lock|lua|mdx?"
    "|mjs|php|prisma|proto|pyi?|rb|rs|rst|scala|scss|sh|sql|svelte|swift|tf|toml|tsx?|txt|vue|xml|ya?ml|zig"
)
_LONGEST_PATH = 300


def tidy(text: str) -> str:
    """The text on one line, without bold markup."""
    line = " ".join(text.split())
    return _BOLD.sub(lambda piece: piece["bold"] or piece[0], line) if "**" in line else line


def without_ask(text: str) -> str:
    return re.sub(_ASK.pattern + r"[*_.]{0,3}$", "", text, flags=re.I).rstrip() or text


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text.strip("`_* ")))


def is_question(text: str) -> bool:
    return bool(_ASK.search(text)) or text.rstrip("*_").endswith(("?", "？"))


def is_filed(text: str) -> bool:
    """Whether it has the shape that agents file entries in: `path: what`, or ending in `— ask`."""
    first, colon, _ = text.partition(": ")
    return bool(_ASK.search(text) or (colon and " " not in first and named_file(first + colon)))


def is_done_status(status: str) -> bool:
    return bool(_DONE_STATUS.match(status))


def is_marked_done(text: str) -> bool:
    return bool(_DONE_MARK.search(text))


def named_line(text: str, path: str | None) -> int | None:
    """The line number given after `path`, as in `a.py:12`, `a.py#L12` or `a.py, line 12`."""
    if path is None:
        return None
    found = _LINE.match(text, text.find(path) + len(path))
    return int(found[1]) if found else None


def named_file(text: str) -> str | None:
    """The first word that reads as a file. Without a folder it needs a usual extension: `fs.stat` is code."""
    for word in _WORD.findall(text):
        if len(word) > _LONGEST_PATH:
            continue
        name = _PLACE.sub("", word, count=1)
        if _WELL_KNOWN.fullmatch(name):
            return name
        file = _FILE.fullmatch(name)
        if not file or _HOST.match(name) or _LIBRARY.fullmatch(name):
            continue
        leads = text.lstrip("`").startswith((f"{name}:", f"{name}`:"))
        if "/" in name or leads or (_EXTENSION.fullmatch(file[1]) and file.start(1) > 1):
            return name
    return None
