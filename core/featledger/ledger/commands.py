"""Command or prose? Prose must never reach a shell, so when in doubt it is prose."""

import re
from functools import lru_cache
from itertools import pairwise

from featledger.ledger import shellwords as known

_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`"""
_EXPANSION = rf"\$\{{[^{{}}]*+\}}|[$<]\((?:{_QUOTED}|[^()'\"`]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_TOKEN = re.compile(
    rf"""[ \t\r]++|\\\r?\n|\#[^\n]*+
    |(?P<redirect>(?:\d?(?:<<<|>>|>&|<&|>|<(?!\())|&>>?))
    |(?P<operator>&&|\|\||[;&|()\n])
    |(?P<word>(?:{_QUOTED}|{_EXPANSION}|\\.|[^\s'"`;&|()<>\\])++)
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTES = re.compile(rf"{_QUOTED}|{_EXPANSION}", re.DOTALL)
_HEREDOC = re.compile(r"""(?<!<)<<-?\s?['"]?(\w+)['"]?""")
_FUNCTION = re.compile(r"\b\w++\(\)\s*+(?=\{)")
_CASE_LABELS = re.compile(r"\bcase\s++\S++\s++in\s++[^\s()]++\)|;;\s*+(?:[^\s();]++\))?")
_PLACEHOLDER = re.compile(r"<[a-zA-Z][\w -]{0,40}(?<! )>")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=", re.ASCII)
_PROGRAM_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_VERSION = re.compile(r"(?<=[a-z]{3})[23](?:\.\d+)?$")
_FLAG = re.compile(r"--?[A-Za-z]")
_PUNCTUATION = re.compile(r"[A-Za-z0-9\"][.,:!?]$|^(?:\.\.\.|[-=]>?|--[-]+)$")
_FOREIGN_PATH = re.compile(r"[!-~]*[/_=][^\s，。、：；（）]*\.[a-z]{1,4}(?:::\w+)*")
_SCRIPT = re.compile(r"\.(?:sh|bash)$|(?:^|/)\.?s?bin/[\w.+-]+$")
_RUNNABLE = re.compile(r"(?:^|/)(?!test_)[\w-]+(?<!_test)(?:\.(?:py|js|mjs|rb|pl|exe))?$")

_OPENERS = {"if": "fi", "for": "done", "while": "done", "until": "done", "{": "}"}
_KEYWORDS = {*_OPENERS, *_OPENERS.values(), "then", "elif", "else", "do", "esac", "!"}
_BARE_WORDS_ALLOWED = 1


@lru_cache(maxsize=4096)
def is_command(text: str, named: bool = False) -> bool:
    """`named`: the field's name says that it holds a command, so an unfamiliar program is believed."""
    first = text.lstrip()[:1]
    if first.isalpha() and not first.islower() and not _starts_like_shell(text.split(None, 1)[0]):
        return False
    parts = _simple_commands(text.strip())
    if not parts:
        return False
    in_script = len(parts) > 1 or ">" in text
    familiar = [_is_familiar(program, arguments, named, in_script) for program, *arguments in parts]
    return (named or any(familiar)) and all(
        (is_familiar or _could_be_program(program, arguments, named))
        and not _reads_as_sentence(program, arguments, named, in_script)
        for is_familiar, (program, *arguments) in zip(familiar, parts, strict=True)
    )


def _starts_like_shell(word: str) -> bool:
    return "=" in word or "/" in word or word in known.PROGRAMS


def _simple_commands(text: str) -> list[list[str]]:
    """Each program with its arguments. Nothing if the text is not sound shell."""
    text = _FUNCTION.sub("", _without_heredocs(text))
    if "esac" in text:
        text = _CASE_LABELS.sub(";", text)
    if "<" in text and _PLACEHOLDER.search(_QUOTES.sub("", text)):
        return []
    parts: list[list[str]] = [[]]
    closers: list[str] = []
    previous = ""
    for token in _TOKEN.finditer(text):
        kind, value, words = token.lastgroup, token[0], parts[-1]
        if kind is None:
            continue
        in_test = words[:1] == ["[["] and words[-1] != "]]"
        # An aside in brackets, or words after one, are not shell.
        if (
            kind == "stray"
            or (value == "(" and words and not in_test)
            or (previous == ")" and kind == "word")
        ):
            return []
        if in_test:
            words.append(value if kind == "word" else "-o")
            value = ""
        elif kind == "word" and previous == "redirect":
            pass
        elif kind == "operator" or (not words and value in _KEYWORDS):
            if value == "(" or value in _OPENERS:
                closers.append(_OPENERS.get(value, ")"))
            elif value in (")", *_OPENERS.values()) and (not closers or closers.pop() != value):
                return []
            parts.append([":"] if value == "for" else [])
        elif kind == "word" and (words or not _ASSIGNMENT.match(value)) and words != [":"]:
            words.append(value)
        previous = "redirect" if kind == "redirect" else value
    unfinished = closers or previous in ("redirect", "&&", "||", "|")
    return [] if unfinished else [words for words in parts if words]


def _without_heredocs(text: str) -> str:
    if "<<" not in text:
        return text
    lines, end = [], None
    for line in text.split("\n"):
        if end is not None:
            end = None if line.strip() == end else end
        else:
            end = heredoc[1] if (heredoc := _HEREDOC.search(line)) else None
            lines.append(_HEREDOC.sub("", line))
    return "\n".join(lines)


def _is_familiar(program: str, arguments: list[str], named: bool, in_script: bool) -> bool:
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
    if name in known.NEED_SHELL_ARGUMENT and not (named or in_script):
        return any(not word.isalpha() or word in known.SUBCOMMANDS for word in arguments)
    return True


def _is_program_path(path: str, arguments: list[str], named: bool) -> bool:
    if not path.isascii() or "://" in path:
        return False
    if _SCRIPT.search(path) or (path.startswith("$") and "/" not in path and not path[1:2].isdigit()):
        return True
    meant_to_run = named or path.startswith(("./", "../", "$", "~/")) or any(map(_FLAG.match, arguments))
    return meant_to_run and path.lower() != "n/a" and _RUNNABLE.search(path) is not None


def _could_be_program(program: str, arguments: list[str], named: bool) -> bool:
    if program in known.PROGRAMS:
        return not arguments and program not in known.NOT_PROGRAMS and not named
    if not _PROGRAM_NAME.fullmatch(program) or _is_english(program):
        return False
    return named or not program.isalpha() or not any(map(_is_bare, arguments))


def _is_english(word: str) -> bool:
    return word in known.NOT_PROGRAMS or word in known.LINKING_WORDS or word in known.RESULT_WORDS


def _is_bare(word: str) -> bool:
    return word.isalpha() and len(word) > 1 and word not in known.SUBCOMMANDS and word not in known.PROGRAMS


def _reads_as_sentence(program: str, arguments: list[str], named: bool, in_script: bool) -> bool:
    if program in ("[", "[[") or (program in ("echo", "printf") and in_script):
        return program.startswith("[") and not arguments[-1:] == [program.replace("[", "]")]
    words = [_QUOTES.sub('"', word) for word in arguments]
    has_flag = any(map(_FLAG.match, words))
    takes_text = program in known.TAKE_TEXT
    bare = 0
    for index, (before, word) in enumerate(pairwise([program, *words])):
        after = words[index + 1] if index + 1 < len(words) else ""
        is_value = before in known.TEXT_FLAGS or (takes_text and (index == 0 or not before[0].isalnum()))
        if not word.isascii() and not is_value and not _FOREIGN_PATH.fullmatch(word):
            return True
        if _PUNCTUATION.search(word) and not (word in ("=", "-") and (takes_text or has_flag or not after)):
            return True
        lower = word.lower()
        if lower in known.RESULT_WORDS and not is_value and not (index == 0 and program in _FILE_TOOLS):
            return True
        if lower in known.LINKING_WORDS and (len(after) > 1 if len(word) == 1 else after):
            if not is_value or (after.isalpha() and not before.startswith("-")):
                return True
        bare += _is_bare(word) and not before.startswith("-")
    return bare > _BARE_WORDS_ALLOWED + (has_flag or named or program in _TWO_NAMES)


_FILE_TOOLS = ("touch", "cat", "rm", "mkdir", "cd", "ls")
_TWO_NAMES = ("cp", "mv", "ln", "cmp", "grep", "echo")
