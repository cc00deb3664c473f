"""Rewrites a check so that no later step hides a failure, and a reader that stops early causes none.

Every step still runs, so clean-up happens, but a list or a loop ends with the status of its first failed
step. `set -e` would skip the clean-up, and an ERR trap misses `a && b`, `! a` and `bash -c`, yet fires inside
sourced files. Only the command's own text is touched, and only with what bash 3.2 has.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import TYPE_CHECKING

from featledger.shell.infallible import cannot_fail
from featledger.shell.launchers import inline_script, unwrap
from featledger.shell.script import Command, Group, Script, parse
from featledger.shell.steps import Role, hides_failure, is_lenient_after, is_query, kills, roles

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# _fl_set NAME STATUS $? stores a status, with 0 as nothing, and leaves $? as it was.
_LISTS = '_fl_set() { eval "$1=\\${2#0}"; return "$3"; }; _fl_end() { return "$1"; }; '
# _fl_drain reads what a reader left, so that the writer ends with its own status. A writer that never ends
# is cut off after 4 MB (status 213, after which _fl_pipe expects its broken pipe) or after 10 seconds.
_PIPES = (
    '_fl_drain() { [ "$1" = 0 ] || return "$1"; read -r -n 1 -t 10 _ || return 0; '
    "head -c 4000000 <&0 & local reader=$!; { sleep 10; kill -9 $reader; } </dev/null & "
    "local timer=$! cut=0; wait $reader || cut=1; kill -9 $timer || :; "
    "[ $cut = 0 ] && read -r -n 1 -t 1 _ && return 213; return 0; } >/dev/null 2>&1; "
    '_fl_pipe() { local each failed=0 broken=0; for each in "$@"; do case $each in 0|141) ;; 213) broken=0;; '
    "1|23|120) broken=$each;; *) failed=$each;; esac; done; "
    '[ $failed = 0 ] || return $failed; return "$broken"; }; '
)
_MAY_HIDE = re.compile(r"[;\n|`]|(?<![&>])&(?![&>])|[$<]\(")
_WRITES_A_FILE = re.compile(r"<<|>(?!>|&| */dev/| *\S+\.log\b)")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""")
_STRAY_KEYWORD = r"^([{}]|do|done|then|fi|esac)$"  # the grammar misreads `! { a; }` and `time for ...`
_BODIES = {"program", "compound_statement", "subshell", "command_substitution", "else_clause"}
_BODY_AFTER = {"if_statement": "then", "elif_clause": "then", "case_item": ")"}
_LOOPS = {"for_statement", "c_style_for_statement", "while_statement"}
_JOINED = {"list", "pipeline", "negated_command", "redirected_statement"}
_NO_STEP = {"comment", "elif_clause", "else_clause"}
_READ_TO_THE_END = {"diff", "cmp", "comm", "cat", "sort", "wc", "jq", "paste", "join"}
_LOSE_STATUS = {"echo", "printf", "export", "local", "declare", "readonly"}


def strict(command: str, *, has_pipefail: bool = True, mends_reports: bool | None = None) -> str:
    """The text to give the shell for a check. One with a single step comes back as it is.

    With `mends_reports`, `check || echo failed` fails. By default it does, unless it is `empty`.
    """
    if not _MAY_HIDE.search(command):
        return command
    from ast_grep_py import SgRoot

    # In ASCII, the parser's offsets are the text's.
    root = SgRoot(re.sub(r"[^\0-\x7f]", "x", command), "bash").root()
    if root.find(kind="ERROR") or root.find(kind="command_name", regex=_STRAY_KEYWORD):
        return f"set -e; {command}"  # we cannot tell its steps, so bash must stop at the first that fails
    if mends_reports is None:
        mends_reports = "||" in command and not cannot_fail(command)
    rewriter = _Rewriter(command, has_pipefail, mends_reports)
    try:
        text = rewriter.text(root, _Scope())
    except RecursionError:
        return f"set -e; {command}"
    return (_LISTS if "_fl_" in text else "") + (_PIPES if "_fl_pipe" in text else "") + text


@dataclass(frozen=True, slots=True)
class _Scope:
    pending: tuple[str, ...] = ()  # the variables that hold the failures of the lists around it
    jobs: str = "_fl_jobs"  # the variable that lists this process's background jobs
    lenient: bool = False
    captured: bool = False


_Edit = tuple[int, int, str]


class _Rewriter:
    def __init__(self, source: str, has_pipefail: bool, mends_reports: bool) -> None:
        self._mends_reports = mends_reports
        self._source = source
        self._mends_pipes = has_pipefail and "PIPESTATUS" not in source
        self._kills = kills(parse(source))
        self._names = (f"_fl_{len(source)}_{number}" for number in count())  # unlike those of an inner `eval`

    def text(self, node: SgNode, scope: _Scope) -> str:
        """The node's text, rewritten."""
        kind = node.kind()
        if kind in ("subshell", "command_substitution", "function_definition"):
            scope = replace(scope, pending=(), captured=scope.captured or kind != "subshell")
        if kind in ("subshell", "command_substitution"):
            scope = replace(scope, jobs=next(self._names))
        if kind in _LOOPS:
            return self._loop(node, scope)
        if kind in _JOINED:
            return self._chain(node, scope, self._mends_pipes)
        if kind in ("command", "declaration_command", "test_command"):
            return self._command(node, scope)
        if kind in ("raw_string", "heredoc_body") or not _MAY_HIDE.search(node.text()):
            return self._written(node)
        children = node.children()
        kinds = [child.kind() for child in children]
        if kind in _BODIES and kinds[0] != "((":
            start = 0
        else:
            start = kinds.index(_BODY_AFTER[kind]) if _BODY_AFTER.get(kind) in kinds else len(kinds)
        steps = _steps(children[start:])
        others = [child for child in children if _span(child) not in map(_span, steps)]
        return self._edited(node, self._inside(others, scope) + self._list(steps, scope))

    def _list(self, steps: list[SgNode], scope: _Scope) -> list[_Edit]:
        parts = [self._parsed(step) for step in steps]
        found = roles(parts, lenient=scope.lenient, captured=scope.captured)
        if len(steps) < 2 or (Role.COUNTS not in found[:-1] and found[-1] is Role.COUNTS):
            return self._noted(steps, [Role.IGNORED] * len(steps), scope, "", "")
        failed, begin = next(self._names), _span(steps[0])[0]
        last = "$?" if found[-1] is Role.COUNTS else "0"
        edits = self._noted(steps, [*found[:-1], Role.IGNORED], scope, failed, "")
        return [
            (begin, begin, f"{_set(failed, '0')}; "),
            *edits,
            _after(steps[-1], f"_fl_end ${{{failed}:-{last}}}"),
        ]

    def _loop(self, node: SgNode, scope: _Scope) -> str:
        *head, body = node.children()
        steps = _steps(body.children())
        parts = [self._parsed(step) for step in steps]
        found = roles(parts, lenient=scope.lenient, captured=scope.captured, loops=True)
        if scope.lenient or set(found) <= {Role.IGNORED}:
            return self._edited(node, self._inside(node.children(), scope))
        failed, tried = next(self._names), next(self._names)
        loop = self._edited(node, self._inside(head, scope) + self._noted(steps, found, scope, failed, tried))
        status = f"${{{failed}:-${{{tried}:-0}}}}"
        return f"{{ {_set(failed, '0')}; {_set(tried, '0')}; {loop}; _fl_end {status}; }}"

    def _noted(
        self, steps: list[SgNode], found: list[Role], scope: _Scope, failed: str, tried: str
    ) -> list[_Edit]:
        """Rewrites each step, and stores the status of those that count."""
        edits = []
        scope = replace(scope, pending=(*scope.pending, failed)) if failed else scope
        for step, role in zip(steps, found, strict=True):
            scope = replace(scope, lenient=is_lenient_after(self._parsed(step), scope.lenient))
            if _ampersand(step):
                # What `kill $!` ends must stay the very process that the author started.
                if not self._kills:
                    edits.append((*_span(step), self._chain(step, replace(scope, pending=()), False)))
                    edits.append(_after(step, f"{scope.jobs}=${{{scope.jobs}-}}\\ $!"))
            elif role is Role.RETRY:
                edits.append((*_span(step), f"{_set(tried, '0')}; {self.text(step, scope)}"))
                edits.append(_after(step, _set(tried, "$?")))
            else:
                edits.append((*_span(step), self.text(step, scope)))
                if role is Role.COUNTS:
                    edits.append(_after(step, _set(failed, f"${{{failed}:-$?}}")))
        return edits

    def _chain(self, node: SgNode, scope: _Scope, mends_pipes: bool) -> str:
        """Rewrites commands joined by `&&`, `||` and `|`. The tree groups them unlike bash."""
        pipelines: list[list[list[SgNode]]] = [[]]  # each stage is a command and its redirections
        operators: list[SgNode | None] = [None]  # the one before each pipeline
        for leaf in _leaves(node):
            if leaf.kind() in ("&&", "||", "!"):
                operators.append(leaf)
                pipelines.append([])
            elif leaf.kind().endswith("_redirect") and pipelines[-1]:
                pipelines[-1][-1].append(leaf)
            elif leaf.is_named() and leaf.kind() != "comment":
                pipelines[-1].append([leaf])
        edits: list[_Edit] = []
        for operator, stages in zip(operators, pipelines, strict=True):
            keeps = operator and stages and self._is_report(node, operator, stages[-1][-1], scope)
            if keeps:
                failed, begin = next(self._names), _span(stages[0][0])[0]
                edits.append((begin, begin, f"{{ {_set(failed, '$?')}; "))
            mends = mends_pipes and len(stages) > 1 and not node.find(kind="heredoc_redirect")
            for at, (command, *redirections) in enumerate(stages):
                inner = replace(scope, captured=True) if redirections or at < len(stages) - 1 else scope
                start, end = _span(command)[0], _span([command, *redirections][-1])[1]
                if mends:
                    edits.append((start, start, "{ "))
                edits.append((*_span(command), self.text(command, inner)))
                edits += self._piped_script(command, redirections, scope)
                if mends:
                    closing = " || _fl_pipe ${PIPESTATUS[@]}; }" if at == len(stages) - 1 else ""
                    edits.append((end, end, f"; _fl_drain $?; }}{closing}" if at else ""))
            if keeps:
                edits.append((end, end, f"; _fl_end ${failed}; }}"))
        return self._edited(node, edits)

    def _keeps_failures(self, scope: _Scope) -> bool:
        """Where a program reads the output, `|| echo none` gives a value and is no report."""
        return self._mends_reports and not (scope.captured or scope.lenient)

    def _is_report(self, chain: SgNode, operator: SgNode, last: SgNode, scope: _Scope) -> bool:
        """Whether what stands between the operator and the end of `last` only reports a failure."""
        if operator.kind() != "||" or not self._keeps_failures(scope):
            return False
        start, end = _span(operator)
        tried, handler = self._source[_span(chain)[0] : start], self._source[end : _span(last)[1]]
        writes = _WRITES_A_FILE.search(_QUOTED.sub("", handler))
        return not writes and hides_failure(parse(tried), parse(handler))

    def _command(self, node: SgNode, scope: _Scope) -> str:
        command, children = parse(self._written(node)), node.children()
        if not isinstance(command, Command) or not command.words:
            return self._edited(node, self._inside(children, scope))
        name, *arguments = command.words
        if name in ("exit", "return") and scope.pending and len(children) <= 2:
            status = self._written(children[1]) if arguments else "$?"
            return f"{name} {_first_failure(scope, status)}"
        if command.words == ("wait",) and not self._kills and not scope.lenient:  # alone, it always succeeds
            return (
                f"{{ _fl_job=0; for _fl_pid in ${{{scope.jobs}-}}; do wait $_fl_pid || _fl_job=$?; done; "
                f"{scope.jobs}=; wait; _fl_end $_fl_job; }}"
            )
        if name == "exec" and arguments and not arguments[0].startswith("-") and scope.pending:
            # The program would take the shell's place, and the failures so far would go with the shell.
            program = self._edited(node, [(*_span(children[0]), ""), *self._inside(children[1:], scope)])
            return f"{{ {program}; exit {_first_failure(scope, '$?')}; }}"
        # A check that crashes prints nothing, so `test -z` would pass.
        loses_status = name in _LOSE_STATUS or re.match(r"(?:test|\[+) -z ", node.text())
        if loses_status and not scope.lenient and "$?" not in node.text():
            return self._hoisted(node, scope)
        if name in _READ_TO_THE_END and not scope.lenient and (watched := self._watched(node, scope)):
            return watched
        shell = unwrap(command)
        script = inline_script(shell.words[0], shell) if shell.words[0] != "zsh" else None
        for child in children[1:] if script else ():
            if (
                child.kind() in ("raw_string", "string", "concatenation")
                and _unquoted(self._written(child)) == script
            ):
                return self._edited(node, [(*_span(child), self._inline(child, shell.words[0], scope))])
        return self._edited(node, self._inside(children, scope))

    def _piped_script(self, command: SgNode, redirections: list[SgNode], scope: _Scope) -> list[_Edit]:
        """Rewrites the script in `bash <<'END'`, unless the outer shell expands something in it."""
        shell = re.fullmatch(r"(bash|sh)(?: -[a-bd-z]+)*", command.text())
        edits = []
        for redirection in redirections if shell else ():
            start, body = (redirection.find(kind=kind) for kind in ("heredoc_start", "heredoc_body"))
            is_quoted = start and start.text()[0] in "'\"\\"
            if body and (is_quoted or not re.search(r"[$`\\]", body.text())):
                script = _strict_in(
                    command.text().split()[0], self._written(body), self._keeps_failures(scope)
                )
                edits.append((*_span(body), script if is_quoted else re.sub(r"[$\\]", r"\\\g<0>", script)))
        return edits

    def _hoisted(self, node: SgNode, scope: _Scope) -> str:
        """Runs the substitutions of `echo "$(check)"` beforehand, since echo would drop their status."""
        failed, before, edits = next(self._names), "", []
        for inner in _substitutions(node):
            if not is_query(self._parsed_inside(inner)):
                value = next(self._names)
                before += f"{value}={self.text(inner, scope).lstrip()} || {failed}=$?; "
                edits.append((*_span(inner), f"{re.split('[$`]', inner.text())[0]}${{{value}}}"))
        text = self._edited(node, edits)
        return f"{{ {failed}=; {before}{text}; _fl_end ${{{failed}:-$?}}; }}" if edits else text

    def _watched(self, node: SgNode, scope: _Scope) -> str | None:
        """Has each `<(check)` leave its failure in a file, since bash gives no status for one."""
        inners = [
            each
            for each in node.children()
            if each.kind() == "process_substitution"
            and each.text().startswith("<")
            and not is_query(parse(self._written(each)[2:-1]))
        ]
        if not inners:
            return None
        file, status = next(self._names), next(self._names)
        # A reader that fails may stop early and break the pipe. Its own status then says more.
        note = f'{{ {status}=$?; [ ${status} = 141 ] || echo ${status} > "${file}"; }}'
        scripts = [strict(self._written(each)[2:-1], mends_reports=True) for each in inners]
        edits = [
            (*_span(each), f"<( ( {text}\n) || {note})") for each, text in zip(inners, scripts, strict=True)
        ]
        others = self._inside(
            [each for each in node.children() if _span(each) not in map(_span, inners)], scope
        )
        return (
            f"{{ {file}=$(mktemp); {status}=0; {self._edited(node, sorted(edits + others))} || {status}=$?; "
            f'[ ! -s "${file}" ] || {status}=$(cat "${file}"); rm -f "${file}"; _fl_end ${status}; }}'
        )

    def _inline(self, word: SgNode, shell: str, scope: _Scope) -> str:
        """Rewrites the script in `bash -c WORD`. What the outer shell expands in it stays for that shell."""
        pieces = word.children() if word.kind() == "concatenation" else [word]
        strings = [
            each for piece in pieces for each in (piece.children() if piece.kind() == "string" else [piece])
        ]
        outer = [each for each in strings if each.kind().endswith(("expansion", "substitution"))]
        marked = self._edited(word, [(*_span(each), f"FL{at}OUTER") for at, each in enumerate(outer)])
        script = _strict_in(shell, _unquoted(marked), self._keeps_failures(scope))
        quoted = re.sub(r'[$`"\\]', r"\\\g<0>", script)
        return '"' + re.sub(r"FL(\d+)OUTER", lambda found: self._written(outer[int(found[1])]), quoted) + '"'

    def _parsed(self, step: SgNode) -> Script:
        script = parse(self._written(step))
        return Group("&", (script,)) if _ampersand(step) else script

    def _parsed_inside(self, substitution: SgNode) -> Script:
        return Group(";", tuple(map(self._parsed, _steps(substitution.children()))))

    def _inside(self, nodes: list[SgNode], scope: _Scope) -> list[_Edit]:
        return [(*_span(node), self.text(node, scope)) for node in nodes if node.is_named()]

    def _written(self, node: SgNode) -> str:
        return self._source[slice(*_span(node))]

    def _edited(self, node: SgNode, edits: list[_Edit]) -> str:
        start, end = _span(node)
        ordered = [(start, start, ""), *sorted(edits, key=lambda edit: edit[:2]), (end, end, "")]
        return "".join(
            text + self._source[at : following[0]] for (_, at, text), following in pairwise(ordered)
        )


def _strict_in(shell: str, script: str, mends_reports: bool) -> str:
    """Rewrites the script of an inner shell. `sh` may lack pipefail."""
    script = strict(script, has_pipefail=shell in ("bash", "eval"), mends_reports=mends_reports)
    return f"set -o pipefail; {script}" if shell == "bash" else script


def _unquoted(word: str) -> str:
    command = parse(f": {word}")
    return command.words[-1] if isinstance(command, Command) else word


def _span(node: SgNode) -> tuple[int, int]:
    place = node.range()
    return place.start.index, place.end.index


def _steps(nodes: list[SgNode]) -> list[SgNode]:
    return [node for node in nodes if node.is_named() and node.kind() not in _NO_STEP]


def _leaves(node: SgNode) -> list[SgNode]:
    return (
        [leaf for child in node.children() for leaf in _leaves(child)] if node.kind() in _JOINED else [node]
    )


def _substitutions(node: SgNode) -> list[SgNode]:
    """Those that always run: none in `${name:-$(default)}`."""
    if node.kind() in ("command_substitution", "expansion"):
        return [node] if node.kind() == "command_substitution" else []
    return [inner for child in node.children() for inner in _substitutions(child)]


def _ampersand(step: SgNode) -> SgNode | None:
    following = step.next()
    return following if following and following.kind() == "&" else None


def _first_failure(scope: _Scope, otherwise: str) -> str:
    for failed in reversed(scope.pending):
        otherwise = f"${{{failed}:-{otherwise}}}"
    return otherwise


def _set(name: str, status: str) -> str:
    return f"_fl_set {name} {status} $? && :"  # `&& :` keeps `set -e` from acting on the old status


def _after(step: SgNode, text: str) -> _Edit:
    """Adds a command after a step."""
    if ampersand := _ampersand(step):
        end = _span(ampersand)[1]
        return end, end, f" {text}\n"
    end = _span(step)[1]
    return end, end, f"\n{text}" if step.find(kind="heredoc_redirect") else f"; {text}"
