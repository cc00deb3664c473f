"""Splits text that may be prose into would-be commands, for `prose.py` and `doubt.py` alone.

Its answers key stored proofs, so they cannot follow a parser's recovery from errors. To learn what a
command runs, use `script.py`.
"""

import re

from featledger.model.regex import Regex

_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`"""
_EXPANSION = rf"\$\{{[^{{}}]*+\}}|[$<]\((?:{_QUOTED}|[^()'\"`]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_TOKEN = Regex(
    rf"""[ \t\r]++|\\\r?\n|\#[^\n]*+
    |(?P<redirect>(?:\d?(?:<<<|>>|>&|<&|>|<(?!\())|&>>?))
    |(?P<operator>&&|\|\||[;&|()\n])
    |(?P<word>(?:{_QUOTED}|{_EXPANSION}|\\.|[^\s'"`;&|()<>\\])++)
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
# An unclosed quote takes the rest, or the search would start again at each quote inside it.
_QUOTES = re.compile(rf'{_QUOTED}|{_EXPANSION}|".*', re.DOTALL)
_HEREDOC = Regex(r"""(?<!<)<<-?\s?['"]?(\w+)['"]?""")
_FUNCTION_OR_ARITHMETIC = Regex(r"\b\w++\(\)\s*+(?=\{)|(?<![$\w])\(\([^()]*+\)\)")
_CASE_LABELS = Regex(r"\bcase\s++\S++\s++in\s++[^\s()]++\)|;;\s*+(?:[^\s();]++\))?")
# A <placeholder> or an arrow.
_NOT_REDIRECT = Regex(r"<[a-zA-Z][\w -]{0,40}(?<! )>|[-=]>")
_ASSIGNMENT = Regex(r"[A-Za-z_]\w*\+?=", re.ASCII)
# Most commands are a program, flags, paths and quoted text, with no grammar between them.
_PLAIN_WORD = re.compile(r"""(?:[\w./=:@%+,-]++|'[^'(<>]*+'|"[^"(<>\\]*+")++""")
_ONE_PLAIN_COMMAND = re.compile(rf"[\w./-]++(?: {_PLAIN_WORD.pattern})*+")
_OPENERS = {"if": "fi", "for": "done", "while": "done", "until": "done", "{": "}"}
_KEYWORDS = {*_OPENERS, *_OPENERS.values(), "then", "elif", "else", "do", "esac", "!"}


def split_commands(text: str) -> list[list[str]]:
    """Each program with its arguments. Nothing if the text is not sound shell."""
    is_plain = "esac" not in text and _ONE_PLAIN_COMMAND.fullmatch(text)
    if is_plain and (words := _PLAIN_WORD.findall(text))[0] not in _KEYWORDS:
        return [words]
    text = _without_heredocs(text)
    if "(" in text:
        text = _FUNCTION_OR_ARITHMETIC.sub("", text)
    if "esac" in text:
        text = _CASE_LABELS.sub(";", text)
    if ("<" in text or ">" in text) and _NOT_REDIRECT.search(mask_quotes(text)):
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
        elif kind == "word" and previous == ">":
            pass
        elif kind == "operator" or (not words and value in _KEYWORDS):
            if value == "(" or value in _OPENERS:
                closers.append(_OPENERS.get(value, ")"))
            elif value in (")", *_OPENERS.values()) and (not closers or closers.pop() != value):
                return []
            parts.append([":"] if value == "for" else [])
        elif kind == "word" and (words or not _ASSIGNMENT.match(value)) and words != [":"]:
            words.append(value)
        previous = ">" if kind == "redirect" else value
    unfinished = closers or previous in (">", "&&", "||", "|")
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


def mask_quotes(text: str) -> str:
    """The text with each quoted or substituted stretch reduced to one quote mark."""
    return _QUOTES.sub('"', text)
