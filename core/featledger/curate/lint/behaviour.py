"""Whether an item says what the user does, and says one such thing."""

import re
from collections.abc import Iterator
from itertools import pairwise

from featledger.curate.lint import english
from featledger.curate.lint.advice import Fault
from featledger.curate.lint.english import FILE, GRAMMAR, IDENTIFIER, ROUTE, plain, unquoted, with_s, words
from featledger.model.text import shorten
from featledger.model.wording import Wording

_ONE_BEHAVIOUR = "The user can add an item to the cart and see it there"
_PEOPLE = with_s("people")
_BUILDING = plain("building")
_ALSO_THE_USERS = plain("also_the_users")
_DOING = {word for word in english.inflected("acting") if word.endswith("ing")}
_UNDERTAKING = plain("undertaking")
_CODE = with_s("code")
_SURE_CODE = _CODE - with_s("ambiguous_code")
_ALSO_FEATURES = with_s("also_features")
_INNARDS = with_s("innards")
_UMBRELLAS = with_s("umbrellas")
_QUALITIES = plain("qualities")
_VERBS = plain("acting") | _BUILDING | {"see", "manage"}
_OUTCOMES = plain("outcomes")
_AUXILIARIES = {"can", "cannot", "should", "must", "is", "are", "has", "have"}
_FINITE = (with_s("outcomes") - _OUTCOMES) | _AUXILIARIES
_THIRD_PERSON = (with_s("acting") | with_s("building")) - _VERBS
_OPENING_WORDS = 7  # of a headline: they name what it is about
_LABEL_WORDS = 4
_LONGEST_LABEL = 100  # characters
_MOST_ACTIONS = 3
_MOST_PARTS = 3

_STORY = re.compile(r"as an? ([^,]{1,40}?),? (?:i|we) (?:want|need|can|would like)(?: to)? ", re.IGNORECASE)
_MEANS = re.compile(r" (?:with|using|via) ")  # what follows is how it is built, not what
_JOURNEY = re.compile(r"\b(?:(?:work)?flow|journey|end-to-end|e2e)\b", re.IGNORECASE)
_PROGRAMMER = re.compile(r"developer|engineer|maintainer", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s+(?=[A-Z])|\n| so that ")
_ONE_PART = re.compile(
    rf"(?:add|create|define|declare|rename|remove|introduce) (?:\S+ ){{0,4}}(?:{'|'.join(with_s('parts'))}) "
    rf"(?:\S+ ){{0,3}}?(?:to|in|on|from|for) (?:\S+ ){{0,3}}(?:{'|'.join(with_s('holders'))})\b"
    r"|(?:add|create|define|declare|write) (?:\S+ ){0,3}"
    r"(?:constant|enum|variable|helper|getter|type alias)s?\b"
    r"|(?:install|import) (?:\S+ ){1,3}(?:package|library|dependency)\b"
    r"|(?:rename) (?:\S+ ){0,2}(?:variable|function|method|class)\b"
    r"|.*\bwithout crashing\W*$",
    re.IGNORECASE,
)
_EVERYTHING = re.compile(
    r"\bcrud\b|\ball (?:the )?(?:features|functionality)\b|\bcan manage\b", re.IGNORECASE
)
_WHOLE = re.compile(
    r"(?:full|complete|comprehensive|entire) (?!an? |screen|text|name|page)",
    re.IGNORECASE,
)


def behaviour_faults(wording: Wording, for_programmers: bool) -> Iterator[Fault]:
    text = (wording.description or wording.title)[: english.READ_CHARACTERS]
    headline, *more = _SENTENCE_END.split(text.strip())
    story = _STORY.match(headline)
    headline = headline[story.end() :] if story else headline
    prose = words(headline)
    by_user = bool(story and not _PROGRAMMER.search(story[1])) or _has_actor(prose)
    technical = wording.category.strip().casefold() == "technical"
    if not by_user and _ONE_PART.match(headline):
        yield Fault(
            "too_narrow",
            "This is one step of the work: when it is done, a user can do nothing new.",
            "The user can change an item's quantity and see the new total",
        )
    elif reason := _breadth(headline, prose, by_user, alone=not (story or more)):
        yield Fault("too_broad", f"{reason} Split it into one item for each behaviour.", _ONE_BEHAVIOUR)
    if technical:
        if _has_actor(prose) and {"click", "clicks", "tap", "taps", "see", "sees"}.intersection(prose):
            yield Fault(
                "not_technical",
                "A technical item says what the system does. Say that, or change the category.",
                "A request without a token is refused with status 401",
            )
    elif by_user or _has_actor(words(wording.title)):
        return
    elif term := _inner_term(headline, prose) if for_programmers else _code_term(headline, prose, wording):
        yield Fault(
            "implementation",
            f"“{shorten(term, 40)}” is about the code, so this can be done with nothing for a user to use.",
            "The user can enter an email address in the form and see that they are subscribed",
        )


def _has_actor(prose: list[str]) -> bool:
    """Whether a person is the subject, unlike in "User model" or "Add user table"."""
    for place, word in enumerate(prose[:4]):
        if word in _PEOPLE and prose[0] not in _BUILDING:
            verb = "".join(prose[place + 1 : place + 2])
            if verb in _FINITE or verb == "sees" or (verb.endswith("s") and verb[:-1] in _VERBS):
                return True
            if word.endswith("s") and verb in _VERBS:
                return True
    return False


def _is_sentence(prose: list[str]) -> bool:
    """Whether something is said to happen, unlike in a label or an order."""
    if _FINITE.intersection(prose[1:]) or _THIRD_PERSON.intersection(prose[1:-1]) or "when" in prose:
        return True
    return any(noun.endswith("s") and verb in _OUTCOMES for noun, verb in pairwise(prose[:-1]))


def _inner_term(headline: str, prose: list[str]) -> str | None:
    """The word for work that not even a programmer who uses the product would notice."""
    if not prose or prose[0] not in _BUILDING:
        return None
    opening = " ".join(headline.replace("`", "").split()[:_OPENING_WORDS])
    files = (found[0] for found in FILE.finditer(opening) if "/" in found[0])
    return next(files, None) or next((word for word in words(opening) if word in _INNARDS), None)


def _code_term(headline: str, prose: list[str], wording: Wording) -> str | None:
    text = unquoted(headline.replace("`", ""))
    is_order = bool(prose) and prose[0] in _BUILDING
    # What code is said to do, with steps that try it, can be seen to work.
    says_result = _is_sentence(prose) or (ROUTE.match(text) and any(word.endswith("s") for word in prose[:2]))
    if not is_order and says_result and (wording.steps or wording.command):
        return None
    # A bug report or a specification names code on its way to what should happen.
    if not is_order and len(wording.description) > _LONGEST_LABEL:
        return None
    if (route := ROUTE.search(text)) and (is_order or route.start() < len(text) / 2):
        return route[0].rstrip(",.:;")
    if prose and prose[0] in _DOING:
        return None
    # A sentence about behaviour may mention code; it is about code when that is its subject.
    is_sentence = not is_order and _is_sentence(prose)
    opening = " ".join(text.split()[: 3 if is_sentence else _OPENING_WORDS])
    names = [found[0] for pattern in (FILE, IDENTIFIER) for found in pattern.finditer(opening)]
    terms = [word for word in words(_MEANS.split(opening)[0]) if word in _CODE]
    sure = [*names, *(word for word in terms if word in _SURE_CODE - _ALSO_FEATURES)]
    is_work = is_order and prose[0] not in _ALSO_THE_USERS
    if is_work or len(set(terms)) > 1 or "component" in terms:
        sure += terms
    if prose and prose[0] == "refactor":
        sure.append(prose[0])
    return next(iter(sure), None)


def _breadth(headline: str, prose: list[str], by_user: bool, alone: bool) -> str | None:
    """Why the headline covers too much, if it does. `alone` says that no other text narrows it."""
    text = re.sub(r"\([^)]*\)", "", unquoted(headline))
    if _JOURNEY.search(text.partition(":")[0]) and ":" in text:
        return None  # one walk through the product, with its stations
    is_label = not by_user and not _is_sentence(prose)
    if found := _EVERYTHING.search(text) or (is_label and not _JOURNEY.search(text) and _WHOLE.match(text)):
        return f"“{found[0].strip()}” covers many behaviours, so nobody can say when it is done."
    if (routes := len(ROUTE.findall(text))) > 2:
        return f"It names {routes} endpoints."
    label, _, listed = text.partition(": ")
    pieces = [piece for part in re.split(r"[,;+]| and ", listed or text) if (piece := words(part))]
    actions = 1 + sum(piece[0] in _VERBS for piece in pieces[1:])
    if actions > _MOST_ACTIONS or (actions == _MOST_ACTIONS and text.count(";") > 1):
        return f"It lists {actions} things to do, and one of them can fail while the rest pass."
    if by_user:
        return None
    is_heading = bool(listed) and len(label.split()) <= _LABEL_WORDS and not _is_sentence(words(label))
    # What follows "with" is the detail of one thing.
    is_list = is_label and " with " not in text and all(len(piece) <= _LABEL_WORDS for piece in pieces)
    if len(pieces) > _MOST_PARTS and (is_heading or is_list):
        return f"It lists {len(pieces)} parts, and one of them can fail while the rest pass."
    return _vagueness(headline, prose, is_label) if alone else None


def _vagueness(headline: str, prose: list[str], is_label: bool) -> str | None:
    """Why a headline of a few words names no behaviour, if it names none."""
    content = [word for word in prose if word not in GRAMMAR]
    if not (0 < len(content) <= _LABEL_WORDS and len(headline.split()) <= _LABEL_WORDS + 2):
        return None
    if _QUALITIES.intersection(content) and _UMBRELLAS.intersection(content):
        return "It names a quality of the whole product, so nobody can say when it is done."
    if is_label and not any(code.search(headline) for code in (ROUTE, FILE, IDENTIFIER)) and _is_area(prose):
        return "It names an area of the product, so nobody can say when it is done."
    return None


def _is_area(prose: list[str]) -> bool:
    rest = [word for word in prose[1:] if word not in GRAMMAR]
    if prose[-1] in _UMBRELLAS:
        return prose[0] in _BUILDING or prose[0] not in _VERBS or len(prose) == 2
    # "Complete a task" may well be what the user does.
    is_work = prose[0] in _UNDERTAKING and prose[1:2] not in (["a"], ["an"])
    return is_work and 0 < len(rest) <= 2 and not _CODE.intersection(rest)
