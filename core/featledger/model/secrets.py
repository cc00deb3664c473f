"""Hiding secrets in text that leaves a run's log. Mask before you shorten: half a secret is not recognised.

Hooks import this, so it loads little. Each pattern is bounded or starts only where a word starts, which keeps
the time linear.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache

from featledger.model.regex import Regex

MASK = "***"

_SHORTEST_VALUE = 6  # a shorter one would be found all over ordinary text
_SHORTEST_KEY = 12
_SHORTEST_WORD_KEY = 16  # of letters alone
_ENV_FILE_BYTES = 256 * 1024
_REREAD_SECONDS = 1.0

_SECRET_WORD = Regex(
    r"(?:password|passwd|passphrase|secret|token|credential|(?:api|access|private|secret)_?key)s?(?![a-z])"
    r"|(?<![a-z])(?:authorization|cookie|dsn)(?![a-z])|_(?:pass|pwd|pw|pat)$|^pass$"
    r"|^(?:db|pg|sql|mysql|redis|smtp|mail|ftp|ssh|user|admin|root)(?:pass|pwd)$"
    r"|(?:encryption|signing|master|license|client|app)_?key$"
)
# These name ordinary things too, as in SORT_KEY=name, so the value has to look random.
_DOUBTFUL_WORD = Regex(r"(?<![a-z])(?:key|auth|salt|pepper|sig|signature|session|sessionid)(?![a-z])")
_ABOUT_A_SECRET = Regex(
    r"_(?:file|path|dir|sock|url|uri|name|id|type|length|count|limit|ttl|field|header|host|user|stdin|py)$"
)
_ORDINARY = Regex(
    r"true|false|yes|no|on|off|none|null|nil|undefined|required|missing|invalid|expired|empty|str|string"
    r"|password|secret|token|changeme|example|default|test|testing|development|postgres|mysql|redis|localhost"
    r"|bearer|basic|[\d.]{1,5}|\W*|\$[{(]?\w*[})]?|<.*>|\{.*\}",
    re.IGNORECASE,
)

_ESCAPE = Regex(r"\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B)")
_VALUE = (
    r"""(?:[bu](?=["']))?"""
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){1,4096})"|'(?P<single>[^'\n]{1,4096})'|\\?["']?(?P<bare>%s+))"""
)
_NAME = Regex(r"(?<![\w.-])(?P<name>[\w.-]++)(?P<sign>\\?[\"']?\]?[ \t]{0,8}(?:=>|=(?!=)|:(?!:))|(?= ))")
_ASSIGNED = Regex(
    r"[ \t]{0,64}(?P<scheme>(?i:bearer|basic|token|api-?key|digest|bot) +)?" + _VALUE % r"""[^\s"'`]"""
)
_URL_PASSWORD = Regex(r"://[^\s:/@]{0,256}:(?P<secret>(?!\d+[/?#])(?:(?!://)[^\s\"<>]){1,512})@(?=[\w\[/])")
_LONG_WORD = Regex(r"[\w+/-]{15}")  # the next two are tried only in a text that has one
_SERVICE_TOKEN = Regex(
    r"""(?x) (?<![A-Za-z0-9]) (?P<secret>
      gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt)-[\w-]{20,}
    | sk-(?=[\w-]{0,64}[A-Z\d])[\w-]{20,} | [sr]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9]{20,}
    | (?:xox[a-z]|xapp)-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,}
    | (?:npm|hf|shpat|dop_v1)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{20,} | SG\.[\w-]{16,64}\.[\w-]{16,}
    | (?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|dapi)[A-Za-z0-9]{32,}
    | (?:GOCSPX-|hv[sb]\.|sb_secret_|sbp_)[\w-]{20,}
    )"""
)
_LINE_OF_A_KEY = Regex(
    r"(?m)^(?=.{0,64}[a-z])(?=.{0,64}[A-Z])(?P<secret>[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})$"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----(?:\s|\\n)*+(?P<secret>(?:[\w+/=]{16,}+(?:\s|\\n)*+)+[\w+/=]*)"
)
_PASSWORD_IS = (
    r"(?i:(?<![\w/.-])(?:password|passwd|passphrase|passcode|pwd|pw)(?: (?:for|of) [\w.@-]{1,64})?"
    r"(?: is| was)?(?: now| set| reset| changed)?(?: to)?:?) "
)
_UNLIKE_A_WORD = (
    r"(?=\S{0,64}[A-Za-z])(?=[^\s/]{0,64}(?:\d|[!#$%&*]\w))(?![$<{(\[*-]|\d+-|\S{0,64}(?:\.[a-z]{1,4}:|[(=]))"
    r"(?P<secret>[^\s\"'`]{5,128}[^\s\"'`.,;:)])"
)
# Slow to compile and to search for, so each is tried only in a text that has one of its words.
_SHAPES = {
    ("eyj",): r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    ("bearer",): r"[Bb]earer +(?P<secret>(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{12,}=*)",
    ("hooks.slack.com", "discord.com"): (
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{16,})"
    ),
    ("://",): r"://(?P<secret>(?=[\w-]{0,64}\d)[\w-]{20,256})@",
    # The user is a mail address.
    ("@",): r"://[\w.+-]{1,64}@[\w.-]{1,256}:(?P<secret>[^\s/\"<>]{1,512})@(?=\w)",
    ("curl ",): (
        r"curl [^\n]{0,256}?(?<= )(?:-u|--user)[ =]?[\"']?[^\s:]{0,128}:(?P<secret>[^\s\"'$][^\s\"']*)"
    ),
    ("mysql", "mariadb", "sshpass"): (
        r"(?:(?:mysql|mariadb)\w{0,8} (?:[^\n]{0,256}? )?-p|sshpass -p ?)(?P<secret>[^\s$]\S*)"
    ),
    ("-----begin",): _PRIVATE_KEY,
    (":aa",): r"\d{8}:(?P<secret>AA[\w-]{30,})",  # a Telegram bot
    ("@tcp(", "@unix("): r"(?<![^\s=\"'])[\w.-]{1,64}:(?P<secret>\S{1,256}?)@(?:tcp|unix)\(",  # MySQL in Go
    ("jdbc:",): r"jdbc:oracle:\w{1,8}:\w{1,64}/(?P<secret>[^\s@]{1,256})@",
    ("cookie:",): r"(?i)cookie: (?P<secret>[\w.-]{1,256}=[^\s;\"']*(?:; ?[\w.-]{1,256}=[^\s;\"']*)*)",
    ("pwd=",): r"(?i); ?pwd=(?!/)(?P<secret>[^\s;]+)",
    ("</",): r"(?i)<(?:password|secret|token|api_?key)>(?P<secret>[^\s<]{1,512})</",
    (" login ", "redis-cli"): (
        r"(?:(?:docker|podman|helm registry) login (?:[^\n]{0,256}? )?-p|redis-cli (?:[^\n]{0,256}? )?-a) "
        r"[\"']?(?P<secret>[^\s\"'$][^\s\"']*)"
    ),
    # In a sentence: what stands in quotes, or else has a letter and a digit or a sign.
    ("pass", "pwd"): rf"{_PASSWORD_IS}(?P<quote>[\"'`])(?P<secret>[^\s\"'`]{{4,128}})(?P=quote)",
    ("pass", "pwd", "pw "): rf"{_PASSWORD_IS}{_UNLIKE_A_WORD}",
    (
        "pin",
        "passcode",
    ): r"(?i)\b(?:pin|passcode)(?: code)?(?: is| was|:| =)? (?P<secret>\d{4,12})\b(?![.-]\d)",
    ("in as ", "in with ", "credentials", "login"): (
        r"(?i:(?:log|sign)(?:ged|ed|s)? ?in (?:as|with)|credentials(?: are|:)?|login:) [\w.@+-]{1,64}"
        rf"(?: / |[/:]){_UNLIKE_A_WORD}"
    ),
    # With no sign after the word, only what mixes both cases and digits.
    ("password", "secret", "token", "key"): (
        r"(?i:password|secret|token|(?:api|access)[_ ]?key)(?: is|[\"'],)? [\"']?(?P<secret>"
        r"(?=[^\W_]{0,64}\d)(?=[^\W_]{0,64}[a-z])(?=[^\W_]{0,64}[A-Z])[^\W_]{10}[^\s\"',;)]*)"
    ),
}
_KEY_FILE = Regex(
    r"-----BEGIN [A-Z ]{0,32}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w-]{1,32}: [^\n\\]{0,128})*+[\w+/=]{16}"
    r"|client-key-data: [\w+/]{16}"
)
_LONG_RUN = Regex(r"[A-Za-z0-9]{12,}")
_SYLLABLE = Regex(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_ENV_LINE = Regex(
    r"""^[ \t]*+(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*(?: +[^\s#]\S*)*))""",
    re.MULTILINE,
)

# Replaced whole and never changed in place, since any thread may be masking.
_learnt: frozenset[str] = frozenset()
_folders: dict[str, float] = {}  # when each one's files were last read
_environment: tuple[tuple[int, int], frozenset[str]] | None = None  # when it was read, and its secrets


def mask(text: str) -> str:
    """The text with `***` in place of each secret. Text that holds one also loses its colour codes."""
    if not text:
        return text
    plain = _ESCAPE.sub("", text) if "\x1b" in text else text
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_secrets_in(plain)):
        if start > done or not pieces:
            pieces += [plain[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + plain[done:] if pieces else text


def holds_key(text: str) -> bool:
    """Whether the text holds a private key, or a token in the shape that a known service issues."""
    return bool(_SERVICE_TOKEN.search(text) or _KEY_FILE.search(text))


def sets_a_secret(text: str) -> bool:
    """Whether the text gives a secret's name, or a URL's password, a value that looks drawn at random."""
    spans = (*_assigned_secrets(text), *(found.span("secret") for found in _URL_PASSWORD.finditer(text)))
    return any(looks_random(text[start:end]) for start, end in spans)


def looks_random(value: str) -> bool:
    """Whether some stretch of it changes between digits, capitals and small letters too often for words."""
    return any(len(_SYLLABLE.findall(run)) * 3 >= len(run) for run in _LONG_RUN.findall(value))


def learn_variables(variables: Mapping[str, str]) -> None:
    """From now on, masks the secrets among these variables too."""
    global _learnt
    _learnt |= _secret_values(tuple(variables.items()))


def learn_env_files(folder: str | os.PathLike[str]) -> None:
    """From now on, masks the secrets in this folder's `.env` files too. They are read when first needed."""
    global _folders, _environment
    _folders, _environment = {**_folders, os.fspath(folder): -_REREAD_SECONDS}, None


def _secrets_in(text: str) -> Iterator[tuple[int, int]]:
    for value in known_values():
        start = text.find(value)
        while start >= 0:
            yield start, start + len(value)
            start = text.find(value, start + len(value))
    lower = text.lower()
    shapes = [Regex(shape) for words, shape in _SHAPES.items() if any(w in lower for w in words)]
    shapes += [_URL_PASSWORD] if "://" in text else []
    shapes += [_SERVICE_TOKEN, _LINE_OF_A_KEY] if _LONG_WORD.search(text) else []
    for pattern in shapes:
        for found in pattern.finditer(text):
            is_label = "quote" in found.re.groupindex and _ORDINARY.fullmatch(found["secret"])
            if not (found["secret"].startswith("${") or is_label):
                yield found.span("secret")
    yield from _assigned_secrets(text)


def _assigned_secrets(text: str) -> Iterator[tuple[int, int]]:
    """The values in `NAME=value`, `"name": "value"`, `Name: value` and `--name value`."""
    done = 0
    for named in _NAME.finditer(text):
        name, sign = named["name"], named["sign"]
        if named.start() < done or not (sign or name.startswith("--")) or not _may_name_a_secret(name):
            continue
        if not (found := _ASSIGNED.match(text, named.end())):
            continue
        group = found.lastgroup or "bare"
        start, done = found.span(group)
        value = found[group].rstrip(",;)]}\\") if group == "bare" else found[group]
        if "&" in value and text[named.start() - 1 : named.start()] in ("?", "&"):
            value = value.partition("&")[0]
            done = start + len(value)
        # "Unexpected token: end", "token = next(it)" and "--token --help" give no value away.
        loose = group == "bare" and not found["scheme"] and (sign != "=" or found.start() < start)
        if loose and (value.startswith("-") or (sign and _is_prose(name, value))):
            continue
        if _is_secret(name, value):
            yield start, start + len(value)
        elif "=" in value:
            done = start + len(value) - len(value[-256:]) + 1


def _is_prose(name: str, value: str) -> bool:
    if re.fullmatch(r"[A-Za-z_.]+[(\[].*|\d+:.*", value):
        return True
    return not name.isupper() and re.fullmatch(r"[A-Za-z][a-z_.]{0,11}|[A-Z]{1,8}", value) is not None


@lru_cache(maxsize=1024)
def _may_name_a_secret(name: str) -> bool:
    words = _words(name)
    return bool(_SECRET_WORD.search(words) or _DOUBTFUL_WORD.search(words)) and not _ABOUT_A_SECRET.search(
        words
    )


def _is_secret(name: str, value: str) -> bool:
    if not _may_name_a_secret(name) or _ORDINARY.fullmatch(value):
        return False
    words = _words(name)
    if words.endswith("tokens") and value.isdigit():
        return False
    if _SECRET_WORD.search(words) and words != "pass":
        return True
    if name.isupper() and words.endswith("_key") and value.isalpha() and len(value) >= _SHORTEST_WORD_KEY:
        return True
    return len(value) >= _SHORTEST_KEY and " " not in value and bool(re.search(r"\d|[a-z][A-Z]", value))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name.lstrip("-")).lower()


def known_values() -> frozenset[str]:
    """The secrets that are masked by their value. While they stay the same, so does what `mask` gives."""
    global _environment
    now, folders, known = time.monotonic(), _folders, _environment
    moment = int(now / _REREAD_SECONDS), len(os.environ)
    if known and known[0] == moment:
        return _learnt | known[1]
    for folder, read in folders.items():
        if now - read >= _REREAD_SECONDS:
            for variables in _env_files(folder):
                learn_variables(variables)
            folders[folder] = now
    _environment = known = moment, _secret_values(tuple(os.environ.items()))
    return _learnt | known[1]


@lru_cache(maxsize=32)
def _secret_values(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    values = set()
    for name, value in variables:
        if "://" in value:
            values |= {found["secret"] for found in _URL_PASSWORD.finditer(value)}
        if _is_secret(name, value) or ("WEBHOOK" in name.upper() and value.startswith("https://")):
            values |= {value, *value.replace("\\n", "\n").splitlines()}
    values = {value.strip() for value in values}
    if escaped := [value for value in values if not value.isalnum()]:
        from urllib.parse import quote, unquote

        for value in escaped:
            values |= {quote(value, safe="", errors="replace"), unquote(value), repr(value)[1:-1]}
    return frozenset(v for v in values if len(v) >= _SHORTEST_VALUE and not _ORDINARY.fullmatch(v))


def _env_files(folder: str) -> Iterator[dict[str, str]]:
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in names:
        path = os.path.join(folder, name)
        is_env = name.startswith(".env") or name.endswith(".env") or name == ".dev.vars"
        if is_env and not name.endswith(("example", "sample", "template")) and os.path.isfile(path):
            try:
                with open(path, encoding="utf-8-sig", errors="replace") as file:
                    text = file.read(_ENV_FILE_BYTES)
            except OSError:
                continue
            yield {name: "".join(values) for name, *values in _ENV_LINE.findall(text)}
