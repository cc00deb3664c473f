"""Which of the requests that a test made is the item's own, and how to break it.

A test also loads pages, signs in and sets up its data, and fails without any of those whatever it asserts.
So a request has to fit what the item says. Where none does, there is no control.
"""

import re
from collections.abc import Sequence

from featledger.controls.proxy import Breakage, Exchange, emptied_answer
from featledger.model.items import Item
from featledger.model.words import words_of

_MACHINERY = re.compile(
    r"^/(?:_next|_nuxt|_app|__\w|@|node_modules/|\.well-known/|sockjs)|hot-update|livereload|__data\.json$"
    r"|\.(?:[cm]?[jt]sx?|css|map|ico|svg|woff2?|webmanifest)$"
)
_PAGE_TYPES = re.compile(r"html|javascript|css|^(?:image|font)/|x-component|wasm")
# Each is set-up, unless the item is about it: a pattern for the item's words, and one for the request's.
_ACCOUNT = {
    r"(?:log|sign)(?:s|ging|ing)?[ _-]?out": r"(?:log|sign) ?out|^delete .*\bsessions?\b",
    r"sign(?:s|ing)?[ _-]?up|regist(?:er|ers|ration)|creat\w+ (?:an |a new )?account": r"sign ?up|register",
    r"\brefresh\w* .*token|token.* refresh": r"\b(?:auth|token)\b.*\brefresh\b|\brefresh token",
    r"(?:log|sign)(?:s|ging|ing)?[ _-]?in\b|credentials|(?:wrong|invalid|incorrect) password": (
        r"^post .*(?:(?:log|sign) ?in\b|\b(?:auth|authenticate|token|session|credentials)$|\bauth sessions)"
    ),
}
_SHARED = re.compile(
    r"\b(?:auth|session|csrf|me|whoami|health|healthz|ping|seed|fixtures?|test|testing|e2e|telemetry|track)\b"
    r"|^\w+ (?:api )?reset$"
)
_ACTIONS = {
    "delete": "delete|remove|clear|discard|destroy|revoke",
    "change": (
        "edit|update|rename|change|modify|mark|toggle|pin|archive|move|reorder|assign|complete"
        "|cancel|approve|reject|restore|redeem|apply"
    ),
    "create": "create|add|save|send|submit|post|upload|write|import|invite|publish",
    "query": "search|filter|sort|paginate|pagination|export|download",
}
_BY_METHOD = {"DELETE": "delete", "PUT": "change", "PATCH": "change"}
# What such an item promises is the answer to a success, which an empty success would give too.
_ACKNOWLEDGES = re.compile(
    r"toast|snackbar|(?:success|confirmation) (?:message|notif|banner|alert)|\"saved\"|'saved'", re.IGNORECASE
)
_SHOWS = re.compile(
    r"\b(?:show|display|list|view|see|appear|load|render|browse|return|visible|read|fetch|(?-i:GET))"
    r"(?:s|n|e?d|ing)?\b",
    re.IGNORECASE,
)
_IS_LIVE = re.compile(r"websocket|real.?time|\blive\b|stream", re.IGNORECASE)
_COMMON = words_of("api user page id get post app data")


def own_request(item: Item, exchanges: Sequence[Exchange]) -> Breakage | None:
    """The request to break, of those of a passing run."""
    subject = f"{item.title} {item.description}"
    wording = " ".join((subject, *item.steps))
    calls = [each for each in exchanges if _is_call(each)]
    fitting = _about_accounts(subject, calls)
    others = [each for each in calls if not _account_part(each) and not _SHARED.search(_spelt(each))]
    fitting = fitting or _doing(subject, wording, others)
    if not fitting:
        return None
    # Set-up comes first, so of equals the last is taken.
    words = words_of(subject) - _COMMON
    own = max(reversed(fitting), key=lambda each: (each.writes, len(words & words_of(_spelt(each)))))
    error = own.writes and own.status < 400 and _ACKNOWLEDGES.search(wording) is not None
    return Breakage(own.route, emptied_answer(own, error))


def _is_call(exchange: Exchange) -> bool:
    """False for a page, what it is made of, and a development server's own traffic."""
    route, asked = exchange.route, exchange.asked
    if not exchange.status or route.method in ("HEAD", "OPTIONS") or _MACHINERY.search(route.path):
        return False
    if route.method == "WEBSOCKET":
        return "vite" not in asked.get("Sec-WebSocket-Protocol", "")
    is_download = "attachment" in exchange.answered.get("Content-Disposition", "")
    is_part = asked.get("Sec-Fetch-Dest", "empty") != "empty" or 300 <= exchange.status < 400
    is_page = _PAGE_TYPES.search(exchange.answered.get_content_type()) and "HX-Request" not in asked
    return exchange.writes or is_download or not (is_part or is_page or route.path == "/")


def _about_accounts(subject: str, calls: Sequence[Exchange]) -> list[Exchange]:
    """The calls that sign in, up or out, if that is the first thing that the item does."""
    aside = r"\b(?:after|once|while|upon)\b[^,.]*|\S*(?:in|up|out|tion) (?:page|screen|form|link)\b"
    subject = re.sub(aside, "", subject.lower())
    said = [(found.start(), part) for part in _ACCOUNT if (found := re.search(part, subject))]
    if not said or _action(subject[: min(said)[0]]):
        return []
    return [each for each in calls if _account_part(each) == min(said)[1]]


def _account_part(exchange: Exchange) -> str | None:
    return next((part for part, request in _ACCOUNT.items() if re.search(request, _spelt(exchange))), None)


def _doing(subject: str, wording: str, calls: Sequence[Exchange]) -> list[Exchange]:
    """The calls that do what the item says is done, or that fetch what it says is shown."""
    action, words = _action(subject), words_of(subject) - _COMMON
    named = [each for each in calls if words & words_of(_spelt(each))]
    if action == "query":
        return [
            each for each in calls if _does(each) == action or (each in named and each.route.parameters)
        ]  # fmt: skip
    live = [each for each in calls if each.route.method == "WEBSOCKET" and _IS_LIVE.search(wording)]
    if action:
        fits = [each for each in calls if each.writes and _does(each) in (action, "")]
        if action == "create":  # saving is often a PUT
            fits = fits or [each for each in calls if each.writes and _does(each) == "change"]
        in_steps = [each for each in fits if (words_of(wording) - _COMMON) & words_of(_spelt(each))]
        return [each for each in fits if each in named] or in_steps or fits[-1:] * _is_one(fits) or live
    # What an item only shows, a write has set up. Merely looking proves nothing about any other item.
    reads = [each for each in named if not each.writes and _SHOWS.search(subject)]
    return live or reads or [each for each in named if each.writes and _does(each) != "delete"]


def _is_one(exchanges: Sequence[Exchange]) -> bool:
    """Whether they differ in nothing that the item's words could have told apart."""
    return len({each.route[:3] for each in exchanges}) == 1


def _does(exchange: Exchange) -> str:
    """The kind of action. Empty for a call that may do anything."""
    route = exchange.route
    if action := _BY_METHOD.get(route.method) or _action(_spelt(exchange).partition(" ")[2]):
        return action
    return "create" if exchange.writes and not route.operation and not route.path.endswith(":id") else ""


def _action(text: str) -> str:
    """The kind of the first verb that acts. A participle, as in "saved notes", only describes."""
    for word in re.findall(r"[a-z]+", re.sub(r"\b(be|is|are) (\w+?)e?d\b", r"\2", text.lower())):
        stems = {word, word + "e", *(re.sub(r"(?:es|s|ing|ion)$", end, word) for end in ("", "e"))}
        for action, verbs in _ACTIONS.items():
            if word != "posts" and not stems.isdisjoint(verbs.split("|")):
                return action
    return ""


def _spelt(exchange: Exchange) -> str:
    """The request as lower-case words, such as "post api sign in"."""
    route = exchange.route
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{route.method} {route.path} {route.operation}")
    return " ".join(re.findall(r"[^\W_]+", text.lower()))
