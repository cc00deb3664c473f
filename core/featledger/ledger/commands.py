"""Command or prose? Prose must never reach a shell, so when in doubt it is prose."""

import re
from functools import lru_cache

from featledger.ledger import shellwords as known
from featledger.ledger.shellsyntax import mask_quotes, split_commands

_PROGRAM_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_VERSION = re.compile(r"(?<=[a-z]{3})[23](?:\.\d+)?$")
_VARIABLE = re.compile(r"\$\{?[A-Za-z_][^/]*")
_FLAG = re.compile(r"--?[A-Za-z]")
_PUNCTUATION = re.compile(r"[A-Za-z0-9\"][.,:!?]$|^(?:\.\.\.|---+)$")
_FOREIGN_PATH = re.compile(r"[a-zA-Z0-9.-]*+[/_=][^\s，。、：；（）]*\.[a-z]{1,4}(?:::\w++)*+")
_SCRIPT = re.compile(r"\.(?:sh|bash)$|(?:^|/)\.?s?bin/[\w.+-]+$")
_RUNNABLE = re.compile(r"(?:^|/)(?!test_)[\w-]+(?<!_test)(?:\.(?:py|js|mjs|rb|pl|exe))?$")
# Most commands are a runner with flags and paths. Knowing them at once halves the time to read a ledger.
_PLAIN_TEST_RUN = re.compile(
    r"(?:pytest|python3? -m pytest|(?:npm|pnpm|yarn|bun|cargo|go|make) (?:run )?test|npx (?:jest|vitest))"
    r"(?: (?:--|(?=[a-zA-Z]*+[-./_:=])[\w./=:@-]++(?<=\w)))*+",
    re.ASCII,
)

MAX_LENGTH = 20_000


@lru_cache(maxsize=32_768)
def is_command(text: str, named: bool = False) -> bool:
    """`named`: the field's name says that it holds a command, so an unfamiliar program is believed."""
    if len(text) > MAX_LENGTH:
        return False
    if _PLAIN_TEST_RUN.fullmatch(text):
        return True
    first = text.lstrip()[:1]
    if first.isalpha() and not first.islower() and not _starts_like_shell(text.split(None, 1)[0]):
        return False
    parts = split_commands(text.strip())
    familiar = [_is_familiar(program, arguments, named) for program, *arguments in parts]
    if not parts or not (named or any(familiar)):
        return False
    in_script = len(parts) > 1 or ">" in text
    return all(
        (is_familiar or _could_be_program(program, arguments, named, has_company=len(parts) > 1))
        and not _reads_as_sentence(program, arguments, named, in_script)
        for is_familiar, (program, *arguments) in zip(familiar, parts, strict=True)
    )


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
    if name == "read":
        return all(word.isidentifier() or not word[0].isalpha() for word in arguments)
    if name == "test":
        return any(word[0] in '-=!"$' for word in arguments)
    if name == "touch":
        return not (arguments[0].isalpha() and arguments[0].istitle())
    if name in known.NEED_SUBCOMMAND and any(word in known.SUBCOMMANDS for word in arguments):
        return True
    is_picky = name in known.NEED_FLAG_OR_FILE or name in known.NEED_SUBCOMMAND
    return not is_picky or not all(word.isalpha() for word in arguments)


def _is_program_path(path: str, arguments: list[str], named: bool) -> bool:
    if not path.isascii() or "://" in path or path.lower() == "n/a":
        return False
    if _SCRIPT.search(path) or _VARIABLE.fullmatch(path):
        return True
    believed = (named and not any(map(_is_bare, arguments))) or any(map(_FLAG.match, arguments))
    return (believed or path.startswith(("./", "../", "$", "~/"))) and _RUNNABLE.search(path) is not None


def _could_be_program(program: str, arguments: list[str], named: bool, has_company: bool = False) -> bool:
    """Asked only where a flag, the field's name or a command beside it already speaks for it."""
    if program in known.PROGRAMS:
        believed = has_company or (named and bool(arguments) and program in known.NEED_SUBCOMMAND)
        return believed and program not in ("test", "read", "touch")
    if not _PROGRAM_NAME.fullmatch(program) or _is_english(program):
        return False
    return not program.isalpha() or sum(map(_is_bare, arguments)) <= (1 if named else 0)


def _is_english(word: str) -> bool:
    return word in known.NOT_PROGRAMS or word in known.LINKING_WORDS or word in known.RESULT_WORDS


def _is_bare(word: str) -> bool:
    return word.isalpha() and len(word) > 1 and word not in known.SUBCOMMANDS and word not in known.PROGRAMS


def _reads_as_sentence(program: str, arguments: list[str], named: bool, in_script: bool) -> bool:
    if program in ("[", "[["):
        return arguments[-1:] != [program.replace("[", "]")]
    if program in ("echo", "printf") and in_script:
        return False
    words = [program, *map(mask_quotes, arguments), ""]
    triples = list(zip(words, words[1:], words[2:], strict=False))
    bare = sum(_is_bare(word) and not before.startswith("-") for before, word, _ in triples)
    is_roomy = (
        (named and program not in known.PROGRAMS)
        or program in known.TAKE_TWO_NAMES
        or any(map(_FLAG.match, arguments))
    )
    return bare > (2 if is_roomy else 1) or any(_is_prose_word(program, *triple) for triple in triples)


def _is_prose_word(program: str, before: str, word: str, after: str) -> bool:
    if _PUNCTUATION.search(word):
        return True
    if word in ("+", "/", "-", "="):
        return after[:1].isalpha() and program not in known.TAKE_TEXT and not before.startswith("-")
    if word.isdigit():  # "wait 5 seconds"
        return before == program and program != "timeout" and _is_bare(after)
    takes_text = program in known.TAKE_TEXT and (before == program or not before[0].isalnum())
    is_value = takes_text or before in known.TEXT_FLAGS
    if word.lower() in known.LINKING_WORDS:
        goes_on = len(after) > (1 if len(word) == 1 else 0)
        return goes_on and (not is_value or (after.isalpha() and before == program))
    if word.lower() in known.RESULT_WORDS:
        return not is_value and not (before == program and program in known.FILE_TOOLS)
    return not (word.isascii() or is_value or _FOREIGN_PATH.fullmatch(word))
