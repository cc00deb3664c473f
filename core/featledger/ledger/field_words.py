"""The role of a field that is in no list of names, told from the words of its name."""

from featledger.model.regex import Regex

_WORD = Regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _any_of(spaced: str) -> str:
    return f"(?:{spaced.replace(' ', '|')})"


_CHECKING = _any_of(
    "tests? testing verify verification validate validation acceptance accept qa uat done success completion"
    " exit pass manual e2e"
)
_METHOD = _any_of(
    "strategy plans? instructions scenarios? cases? procedure approach methods? requirements? conditions?"
    " checks? expectations definition description hints?"
)
_STEPS = Regex(
    rf"(?:\w+ )*(?:steps|criteria|criterion|checklist)(?: list| (?:to|for|of) .+)?"
    rf"|(?:\w+ )?{_CHECKING} {_METHOD}"
    r"|definition of done|dod|do d|acs?|(?:done|complete|passes|accepted) when|how to (?:test|verify|check)"
    r"|expected (?:results?|outcomes?|behaviou?rs?)|(?:manual|independent) (?:tests?|testing|verification)"
    r"|scenarios|assertions|testing"
)
# Such a field records the work as it goes on. Were it a step, each update would void the item's proof.
_RECORD = Regex(
    r"\b(?:completed|finished|passed|failed|met|unmet|verified|remaining|next|last|current|skipped)\b"
    r"|^(?:done|pending|total|num|max) steps"
)
_NEEDS = Regex(
    r"depends?|dependency|dependencies|deps?|pre ?requisites?|prereqs?|requires|needs|after|predecessors?"
    r"|(?:blocked|waits|waiting) (?:by|for)|waits|waiting|upstream"
)
# Any other word, as in `npm_dependencies`, says that they are not items.
_NAMES_ITEMS = Regex(r"on|upon|ids?|list|hard|features?|tasks?|story|stories|items?|issues?")


def role_by_words(key: str) -> str | None:
    """Either "steps" or "dependencies", or None. Never a command: a guess must not reach the shell."""
    words = [word.lower() for word in _WORD.findall(key[:80])]
    name = " ".join(words)
    if _STEPS.fullmatch(name) and not _RECORD.search(name):
        return "steps"
    rest = " ".join(word for word in words if not _NAMES_ITEMS.fullmatch(word))
    return "dependencies" if _NEEDS.fullmatch(rest) else None
