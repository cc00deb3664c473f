"""Command or prose? Prose must never reach a shell, so when in doubt it is prose."""

import re
from functools import cache, lru_cache

from featledger.model.regex import Regex
from featledger.shell import vocabulary as known
from featledger.shell.tokens import mask_quotes, split_commands

_PROGRAM_NAME = Regex(r"[a-z][a-z0-9_-]*")
_VERSION = Regex(r"(?<=[a-z]{3})[23](?:\.\d+)?$")
_VARIABLE = Regex(r"\$\{?[A-Za-z_][^/]*")
_FLAG = Regex(r"--?[A-Za-z]")
_PUNCTUATION = re.compile(r"[A-Za-z0-9\"][.,:!?]$|^(?:\.\.\.|---+)$")
# "coverage > 80%" would write a file named 80%.
_COMPARISON = Regex(r"\s[<>]=|\s[<>] ?\d[\d.]*+(?:%|[a-zA-Z]{1,2})?(?:\s|$)(?!\s*[\])])")
_TOOL_NAME = Regex(r"[\d_-]|(?:ctl|cli|tool)$")
_SHELL_MARK = Regex(r"^--?\w|[/$*=]|\w\.[a-z]|^\.$")
_TOOL_FOLDER = Regex(r"(?:^|/)(?:scripts?|tools?|ci|hack)/")
_FOREIGN_PATH = Regex(r"[a-zA-Z0-9.-]*+[/_=][^\s，。、：；（）]*\.[a-z]{1,4}(?:::\w++)*+")
_SCRIPT = Regex(r"\.(?:sh|bash)$|(?:^|/)\.?s?bin/[\w.+-]+$")
_RUNNABLE = Regex(r"(?:^|/)(?!test_)[\w-]+(?<!_test)(?:\.(?:py|js|mjs|rb|pl|exe))?$")
# Most commands are a runner with flags and paths. Knowing them at once halves the time to read a ledger.
_PLAIN_TEST_RUN = re.compile(
    r"(?:pytest|python3? -m pytest|(?:npm|pnpm|yarn|bun|cargo|go|make) (?:run )?test|npx (?:jest|vitest))"
    r"(?: (?:--|(?=[a-zA-Z]*+[-./_:=])[\w./=:@-]++(?<=\w)))*+",
    re.ASCII,
)

MAX_LENGTH = 20_000

_masked = lru_cache(maxsize=4096)(mask_quotes)  # flags and paths come up again and again
_EXPANDED = r'"?[$`].*'
_FLAGGED = r"(?:.* )?--?\w.*"
_NAMES_A_FILE = r".*(?:[/*]|\w\.\w).*"
_NOT_ONLY_WORDS = r".*[^\w ].*|.*[\d_].*"

_FORMS = {
    "true false pwd": r"-.*",
    "exit return shift": rf"\d+|{_EXPANDED}",
    "sleep": rf"[\d.]+[smhd]?|infinity|{_EXPANDED}",
    "wait": rf"[-%].*|{_EXPANDED}",
    "kill": rf"(?:-s \w+ |-\S+ )*(?:[\d%][\d ]*|-\d+|{_EXPANDED})",
    "set": r"[-+][a-z-].*",
    "export local unset": r"-.*|\w+=.*|[A-Z_][A-Z\d_ ]*",
    "type date file watch install cut": rf"[-+]\S.*|[\"']\+.*|{_EXPANDED}",
    "find": rf"{_FLAGGED}|[./~].*|{_EXPANDED}",
    "sort head tail tar": rf"{_FLAGGED}|{_NAMES_A_FILE}|{_EXPANDED}",
    "test": r'(?:.* )?[-=!"$].*',
    "read": r"(?:(?:[^\W\d]\w*+|[\W\d]\S*+)(?: |$))*+",
    # A capital marks a label on the screen.
    "touch": r"(?![\"']?[A-Z][a-z]+[\"']?(?: |$)).*",
    "sed nc": _NOT_ONLY_WORDS,
    "grep egrep": rf"\S+ .+|{_NOT_ONLY_WORDS}",
}
_OPERANDS = {name: f"(?s){form}" for names, form in _FORMS.items() for name in names.split()}
_compiled = cache(re.compile)  # on first use, since a ledger needs few of them


@lru_cache(maxsize=32_768)
def is_command(text: str, named: bool = False) -> bool:
    """Whether the text is a command. In a field `named` as one, an unfamiliar program is believed."""
    if len(text) > MAX_LENGTH:
        return False
    if _PLAIN_TEST_RUN.fullmatch(text):
        return True
    first = text.lstrip()[:1]
    if first.isalpha() and not first.islower() and not _starts_like_shell(text.split(None, 1)[0]):
        return False
    parts = split_commands(text.strip())
    if ("<" in text or ">" in text) and _COMPARISON.search(mask_quotes(text)):
        return False
    in_script = len(parts) > 1 or ">" in text
    strangers = []
    for program, *arguments in parts:
        if _reads_as_sentence(program, arguments, named, in_script):
            return False
        if not (_is_familiar(program, arguments, named) or _is_shown_by_syntax(program, text)):
            strangers.append((program, arguments))
    if not strangers:
        return bool(parts)
    has_company = len(strangers) < len(parts)
    return (named or has_company) and all(_could_be_program(*each, named, has_company) for each in strangers)


def names_program(program: str, arguments: list[str], named: bool) -> bool:
    """Whether the first word is a program's name, and more than an English word that starts a sentence."""
    if "/" in program:
        is_tool = bool(arguments) and _RUNNABLE.search(program) and (named or _TOOL_FOLDER.search(program))
        return bool(is_tool) or _is_program_path(program, arguments, named)
    if program not in known.PROGRAMS and _TOOL_NAME.search(program) and named:
        return _could_be_program(program, arguments, named)
    is_marked = any(_SHELL_MARK.search(word) or word in known.SUBCOMMANDS for word in arguments)
    return (is_marked or program in known.NEVER_ENGLISH) and _is_familiar(program, arguments, named)


def has_prose_word(program: str, arguments: list[str]) -> bool:
    words = [program, *map(_masked, arguments), ""]
    return any(_is_prose_word(program, *triple) for triple in zip(words, words[1:], words[2:], strict=False))


def _is_shown_by_syntax(program: str, text: str) -> bool:
    """A function that the text defines, or a filter behind a pipe."""
    return f"{program}()" in text or (program in ("grep", "sed", "tee") and f"| {program} " in text)


def _starts_like_shell(word: str) -> bool:
    return "=" in word or "/" in word or word in known.PROGRAMS


def _is_familiar(program: str, arguments: list[str], named: bool) -> bool:
    name = program if program in known.PROGRAMS else _VERSION.sub("", program)
    if name not in known.PROGRAMS:
        if "/" in program or program.startswith(("$", '"$')):
            return _is_program_path(program.strip("'\""), arguments, named)
        # An unfamiliar name shows that it is a program by taking a flag.
        return any(map(_FLAG.match, arguments)) and _could_be_program(program, arguments, named)
    if not arguments:
        return name in known.COMPLETE_ALONE
    if name in known.NEED_COMPANY:
        return False
    if (fits := operands_fit(name, arguments)) is not None:
        return fits
    if name in known.WRAPPERS or name == "which":
        first = arguments[0]
        return (
            _VERSION.sub("", first) in known.PROGRAMS or not first[0].isalnum() or _starts_like_shell(first)
        )
    if name in known.NEED_SUBCOMMAND and any(word in known.SUBCOMMANDS for word in arguments):
        return True
    is_picky = name in known.NEED_FLAG_OR_FILE or name in known.NEED_SUBCOMMAND
    return not is_picky or not all(word.isalpha() for word in arguments)


def _is_program_path(path: str, arguments: list[str], named: bool) -> bool:
    if not path.isascii() or "://" in path or path.lower() == "n/a":
        return False
    if _SCRIPT.search(path) or _VARIABLE.fullmatch(path):
        return True
    is_tool = bool(arguments or _TOOL_FOLDER.search(path)) and not any(map(is_bare, arguments))
    believed = (named and is_tool) or any(map(_FLAG.match, arguments))
    return (believed or path.startswith(("./", "../", "$", "~/"))) and _RUNNABLE.search(path) is not None


def _could_be_program(program: str, arguments: list[str], named: bool, has_company: bool = False) -> bool:
    """Whether a doubtful word may be a program, once a flag, the field or a neighbour speaks for it."""
    if program in known.PROGRAMS:
        if (fits := operands_fit(program, arguments)) is not None:
            return (fits or "grep" in program) and has_company
        if program in known.NEED_SUBCOMMAND:
            return (has_company or (named and bool(arguments))) and program not in known.EVERYDAY
        takes_names = program in known.FILE_TOOLS | known.TAKE_TWO_NAMES or program in ("tee", "which")
        return (
            has_company
            and program not in ("test", "touch")
            and (takes_names or not any(map(is_bare, arguments)))
        )
    if not _PROGRAM_NAME.fullmatch(program) or _is_english(program):
        return False
    if _TOOL_NAME.search(program):
        return known.LABELS.isdisjoint(re.split("[-_]", program))
    # Plain words alone are a phrase in some language, whatever the field is called.
    is_marked = any(_SHELL_MARK.search(word) for word in arguments)
    return is_marked and sum(map(is_bare, arguments)) <= (1 if named else 0)


def _is_english(word: str) -> bool:
    return word in known.NOT_PROGRAMS or word in known.LINKING_WORDS or word in known.RESULT_WORDS


def is_bare(word: str) -> bool:
    """Whether it is a plain word, and none that commands are known to be made of."""
    return word.isalpha() and len(word) > 1 and word not in known.SUBCOMMANDS and word not in known.PROGRAMS


def _reads_as_sentence(program: str, arguments: list[str], named: bool, in_script: bool) -> bool:
    if program in ("[", "[["):
        return arguments[-1:] != [program.replace("[", "]")]
    if program in ("echo", "printf") and in_script:
        return False
    if len(arguments) == 1 and arguments[0] in known.OBJECTS and not in_script and program != "cat":
        return True
    return _reads_as_words(program, tuple(map(_masked, arguments)), named)


@lru_cache(maxsize=4096)
def _reads_as_words(program: str, arguments: tuple[str, ...], named: bool) -> bool:
    """Whether the words read as a sentence. Cached, since commands often differ only in masked quotes."""
    words = [program, *arguments, ""]
    triples = list(zip(words, words[1:], words[2:], strict=False))
    bare = sum(is_bare(word) and not before.startswith("-") for before, word, _ in triples)
    is_roomy = (
        (named and program not in known.PROGRAMS)
        or program in known.TAKE_TWO_NAMES
        or any(map(_FLAG.match, arguments))
    )
    if program in ("curl", "wget") and bare > ("localhost" in arguments):
        return True
    return bare > (2 if is_roomy else 1) or any(_is_prose_word(program, *triple) for triple in triples)


def _is_prose_word(program: str, before: str, word: str, after: str) -> bool:
    if _PUNCTUATION.search(word):
        return True
    if word in ("+", "/", "-", "="):
        return after[:1].isalpha() and program not in known.TAKE_TEXT and not before.startswith("-")
    if before == "test" and program in known.TAKE_NO_FILTER and is_bare(word):
        return True
    if word.removesuffix("%").isdigit() and word.endswith("%"):
        return not before.startswith("-") and program not in known.TAKE_TEXT
    if word.isdigit():  # "wait 5 seconds"
        return before == program and program != "timeout" and is_bare(after)
    takes_text = program in known.TAKE_TEXT and (before == program or not before[0].isalnum())
    is_value = takes_text or before in known.TEXT_FLAGS
    if word.lower() in known.LINKING_WORDS:
        goes_on = len(after) > (1 if len(word) == 1 else 0)
        return goes_on and (not is_value or (after.isalpha() and before == program))
    if word.lower() in known.RESULT_WORDS:
        return not is_value and not (before == program and program in known.FILE_TOOLS)
    return not (word.isascii() or (is_value and program != "echo") or _FOREIGN_PATH.fullmatch(word))


def operands_fit(program: str, arguments: list[str]) -> bool | None:
    """Whether the arguments have the form that the program takes. None without a rule or arguments."""
    form = _OPERANDS.get(program)
    return bool(_compiled(form).fullmatch(" ".join(arguments))) if form and arguments else None
