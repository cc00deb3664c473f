"""Parses bash into its simple commands and the way they are joined."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A word in which bash expands nothing.
_WORD = r"""(?:[\w@%+=:,./\[\]-]++|'[^'\n]*+'|"(?:[^"$`\\\n]|\\[^$`\n]|\$(?="))*+")++"""
_PLAIN = re.compile(rf" *+({_WORD}|&&)")
_KEYWORD = r"if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function|\[\["
_QUOTING = r"""(?s)'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\\n|\\(.)"""
_AFTER_HEREDOC = r"""(?m)(<<-? *['"]?(\w++)(?:[<>]&|&>|[^;&|\n])*+)[;&|]++(.*+)(\n(?:.*+\n)*?\t*\2$)"""
_SIMPLE = ("command", "declaration_command", "unset_command", "test_command", "variable_assignments")
_JOINED = ("list", "pipeline", "negated_command", "redirected_statement", "heredoc_redirect")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


class Command(NamedTuple):
    words: tuple[str, ...]  # without their quotes, and without redirections
    assignments: tuple[str, ...] = ()
    folder: str = ""  # where the `cd`s before it lead; `commands` fills it in
    expanded: frozenset[str] = frozenset()  # the words in whose place bash would put something else
    substitutions: tuple[Script, ...] = ()
    heredoc: str = ""
    redirected: bool = False


class Group(NamedTuple):
    # "(" is a subshell. "if" has a condition and two branches. "other" is a loop, a function, a fault...
    kind: Literal[";", "&&", "||", "|", "&", "!", "(", "if", "other"]
    parts: tuple[Script, ...]
    subject: str = ""  # of a `case`: the word that it looks at


Script = Command | Group


@lru_cache(maxsize=256)
def parse(text: str) -> Script:
    if not text:
        return Group(";", ())
    if plain := parse_plain(text):
        return plain
    from ast_grep_py import SgRoot

    text = text.encode(errors="replace").decode()
    tree = SgRoot(text, "bash").root()
    if "<<" in text and tree.find(kind="ERROR"):
        # The grammar knows few operators on the line that opens a here-document, so what follows moves down.
        text = re.sub(_AFTER_HEREDOC, r"\1\4\n\3", text)
        tree = SgRoot(text, "bash").root()
    if "\n" in text and (ends := _missed_line_ends(tree, text.split("\n"))):
        tree = SgRoot(tree.commit_edits([end.replace(f"{end.text()};") for end in ends]), "bash").root()
    try:
        return _statement(tree)
    except RecursionError:
        return Group("other", ())


def _missed_line_ends(tree: SgNode, lines: list[str]) -> list[SgNode]:
    """The last words of lines that the grammar joins to the next, as it does after a long pipeline."""
    ends = []
    for command in tree.find_all(any=[{"kind": kind} for kind in ("command", "declaration_command")]):
        words = (child for child in command.children() if child.kind() != "comment")
        for word, following in pairwise(words):
            line = word.range().end.line
            is_last = line < following.range().start.line or following.text().startswith("\n")
            if is_last and not lines[line].endswith("\\"):
                ends.append(word)
    return ends


def parse_plain(text: str) -> Script | None:
    """Parses literal words and `&&`, which is all that most commands are, without loading the parser."""
    chain: list[list[str]] = [[]]
    at, text = 0, text.strip(" \n")
    while found := _PLAIN.match(text, at):
        at = found.end()
        if found[1] == "&&":
            chain.append([])
        else:
            chain[-1].append(found[1])
    if at < len(text) or any(not words or re.fullmatch(_KEYWORD, words[0]) for words in chain):
        return None
    parts = tuple(map(_command, chain))
    return Group("&&", parts) if parts[1:] else parts[0]


def commands(script: Script) -> list[Command]:
    """The simple commands in order, each with its folder. Those inside substitutions are left out."""
    found = []

    def walk(part: Script, folder: str) -> str:
        if isinstance(part, Command):
            found.append(part._replace(folder=folder))
            return posixpath.join(folder, part.words[-1]) if part.words[:1] == ("cd",) else folder
        after = folder
        for each in part.parts:
            after = walk(each, after)
        return folder if part.kind in ("(", "|", "&") else after

    walk(script, "")
    return found


def fails_with_any_part(script: Script) -> bool:
    """Whether the failure of any command in it is its own. Under pipefail, | loses none."""
    return isinstance(script, Command) or (
        script.kind in ("&&", "|", "(") and all(map(fails_with_any_part, script.parts))
    )


def _command(quoted: list[str]) -> Command:
    start = next((at for at, word in enumerate(quoted) if not re.match(r"\w+\+?=", word)), len(quoted))
    words = tuple(map(_unquote, quoted))
    expanded = (word for word, raw in zip(words, quoted, strict=True) if _expands(raw))
    return Command(words[start:], words[:start], expanded=frozenset(expanded))


def _unquote(word: str) -> str:
    def inside(found: re.Match[str]) -> str:
        return found[1] or found[3] or re.sub(r'\\(?:([$`"\\])|\n)', r"\1", found[2] or "")

    return re.sub(_QUOTING, inside, word) if "'" in word or '"' in word or "\\" in word else word


def _expands(word: str) -> bool:
    if "$" not in word and "`" not in word:
        return False
    return bool(re.search(r"`|\$[\w({]", re.sub(r"""'[^']*'|("[^"]*")""", r"\1", word)))


def _statement(node: SgNode) -> Script:
    kind, children = node.kind(), node.children()
    if kind in (*_SIMPLE, *_JOINED, "variable_assignment"):
        return _join(_flatten(node, []))
    # The parser marks a missing token with an empty one.
    if all(child.text() for child in children):
        if kind == "program" or (kind == "compound_statement" and children[0].kind() == "{"):
            return _sequence(children)
        if kind in ("subshell", *_SUBSTITUTIONS):
            return Group("(", (_sequence(children),))
        if kind == "case_statement":
            return Group("other", tuple(map(_statement, node.named_children())), children[1].text())
        if kind == "if_statement":
            return _if(children)
    return Group("other", tuple(map(_statement, node.named_children())))


def _sequence(nodes: list[SgNode]) -> Script:
    parts: list[Script] = []
    for node in nodes:
        if node.kind() == "&" and parts:
            parts[-1] = Group("&", (parts[-1],))
        elif node.is_named() and node.kind() != "comment":
            parts.append(_statement(node))
    return parts[0] if len(parts) == 1 else Group(";", tuple(parts))


def _if(nodes: list[SgNode]) -> Script:
    kinds = [node.kind() for node in nodes]
    then = kinds.index("then")
    end = next((at for at, kind in enumerate(kinds) if kind in ("elif_clause", "else_clause")), len(nodes))
    rest = [*nodes[end].children(), *nodes[end + 1 :]] if nodes[end:] else []
    otherwise = _if(rest) if "elif_clause" in kinds else _sequence(rest)
    return Group("if", (_sequence(nodes[:then]), _sequence(nodes[then:end]), otherwise))


def _flatten(node: SgNode, row: list[Script | str]) -> list[Script | str]:
    """Adds its operators and operands to the row. The tree binds `!` and redirections unlike bash."""
    kind = node.kind()
    if kind in ("&&", "||", "|", "|&", "!"):
        row.append(kind.replace("|&", "|"))
    elif kind in _JOINED:
        # A here-document's body belongs to the command before it, not to those later on its opening line.
        for child in sorted(node.children(), key=lambda child: child.kind() != "heredoc_body"):
            _flatten(child, row)
    elif kind in (*_SIMPLE, "variable_assignment") and node.text():
        nodes = [node] if kind == "variable_assignment" else node.children()
        command = _command([each.text() for each in nodes if not each.kind().endswith("_redirect")])
        row.append(command._replace(substitutions=_substitutions(node)))
    elif kind.endswith(("_statement", "_definition")) or kind in ("subshell", "ERROR"):
        row.append(_statement(node))
    elif not node.text() and kind != "heredoc_body":
        row.append(Group("other", ()))
    elif row and isinstance(last := row[-1], Command):
        # The tree takes the words after a redirection's file for more files.
        more = _command(["", *(each.text() for each in node.field_children("destination")[1:])])
        row[-1] = last._replace(
            redirected=True,
            words=last.words + more.words[1:],
            expanded=last.expanded | more.expanded,
            substitutions=last.substitutions + _substitutions(node),
            heredoc=node.text() if kind == "heredoc_body" else last.heredoc,
        )
    elif row and isinstance(last := row[-1], Group) and (inner := _substitutions(node)):
        row[-1] = Group("other", (last, *inner))
    return row


def _substitutions(node: SgNode) -> tuple[Script, ...]:
    if node.kind() in _SUBSTITUTIONS:
        return (_statement(node),)
    if node.kind() == "word":  # the grammar overlooks backticks in the default of ${NAME:-default}
        return tuple(map(parse, re.findall(r"(?<!\\)`([^`]++)`", node.text())))
    return tuple(script for child in node.named_children() for script in _substitutions(child))


def _join(row: list[Script | str]) -> Script:
    for at in reversed(range(len(row))):
        if row[at] in ("&&", "||"):
            return Group("&&" if row[at] == "&&" else "||", (_join(row[:at]), _join(row[at + 1 :])))
    if row[:1] == ["!"]:
        return Group("!", (_join(row[1:]),))
    parts = tuple(part for part in row if not isinstance(part, str))
    if len(row) != 2 * len(parts) - 1 or row.count("|") != len(parts) - 1:
        return Group("other", parts)
    return Group("|", parts) if parts[1:] else parts[0]
