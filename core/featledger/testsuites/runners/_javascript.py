"""What the JavaScript runners share: their tests are written alike, and picked by file and title."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from posixpath import join
from typing import TYPE_CHECKING

from featledger.source.nodes import field_text, line_range, lines_above, opening_comments, parts
from featledger.source.paths import folders_above, is_within, resolve
from featledger.source.trees import Source, Sources
from featledger.testsuites.arguments import (
    always_quoted,
    matcher,
    split_options,
)
from featledger.testsuites.cases import HOLE, Case, File, are_whole_files, by_file, filled_folder
from featledger.testsuites.compiled import compiled
from featledger.testsuites.runner import Runner

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MANAGERS = {"pnpm-lock.yaml": "pnpm exec", "yarn.lock": "yarn"}
_CONFIG_ENDINGS = ("ts", "js", "mts", "mjs", "cjs", "json")
_SETTING = r"""\b[A-Z_]+=(?:[\w./=:-]+|'[\w ./=:-]*'|"[\w ./=:-]*")(?= )"""
IMPORT = r"""(?:from|require\()\s*["']{}["']"""
_TAKES_PAGE = r"async \(\{\s*(?:page|request)\b|\btest\.describe\b"
_CALLEE = (
    r"(?s)(?P<prefix>[xf])?(?:(?P<group>(?:test\.)?describe|suite|(?P<context>context))|test|it)"
    r"(?:\s*\.(?:only|skip|concurrent|sequential|serial|parallel|fails|failing|fail|fixme|(?P<todo>todo)))*"
    r"(?:\s*\.(?:(?P<table>each|for)|skipIf|runIf)\s*[(`<].*)?"
)
_MOST_LISTED = 8
_PLACEHOLDER = r"%[a-zA-Z#$%]|\$[\w.#]+"
_VALUED = (
    "--config",
    "-c",
    "--reporter",
    "--workers",
    "--import",
    "--loader",
    "--require",
    "--env-file",
    "--preload",
)
_HARMLESS = (
    r"-i|--(?:run|test|ci|verbose|silent|coverage|runInBand|runTestsByPath|passWithNoTests|headed|exit"
    r"|experimental-[\w-]+|test-reporter=.*)"
)


class JavaScriptRunner(Runner):
    languages, definitions = ("javascript", "typescript", "tsx"), ("function_declaration",)
    files = r"(?:[._-](?:test|spec|e2e)|(?:^|/)(?:__tests__|test)/.*)\.[cm]?[jt]sx?$"
    skip_mark = (
        r"\b(?:it|test|describe|suite|this|t)\.(?:skip|todo|fixme|fail)"
        r"|\bx(?:it|test|describe)\b|\b(?:skip|todo): *true"
    )
    focus_mark = r"\b(?:it|test|describe)\.only\("

    module: str  # that its tests import
    program: str  # the words that start a run
    drives_browser = False
    precedence = 0  # over another runner that the same package names
    takes_patterns = True  # its files and titles are regular expressions that ignore case
    title_ends = ("^", "$")
    title_joint = " "
    has_context = False  # `context` is another word for `describe`
    lists_by_filter = False  # it reports the tests that a filter leaves out
    valued: tuple[str, ...] = ()  # its own options that take a value

    def claim(self, sources: Sources, name: str, text: str) -> tuple[int, ...]:
        if imported := re.search(IMPORT.format(self.module), text):
            return (2, -imported.start())
        # A browser test's `test` often comes from a file of fixtures.
        fits = bool(re.search(_TAKES_PAGE, text)) == self.drives_browser
        home = self._home(sources, name) if fits else None
        return () if home is None else (1, len(home), self.precedence)

    @property
    def _word(self) -> str:
        """What shows in a package.json that it uses this runner."""
        return self.subcommand if self.subcommand.startswith("-") else self.name

    def _home(self, sources: Sources, name: str) -> str | None:
        """The closest package that configures, calls or depends on the runner."""
        for folder in folders_above(name):
            configs = (join(folder, f"{self._word}.config.{end}") for end in _CONFIG_ENDINGS)
            package = sources.text(join(folder, "package.json"))
            if any(each in sources for each in configs) or re.search(rf'[" @]{self._word}[" /]', package):
                return folder
        return None

    def locate(self, sources: Sources, source: Source) -> File:
        """Launches the runner with the settings, loaders and config of the package's own script."""
        name = source.name
        if (folder := self._home(sources, name)) is None:
            folder = sources.nearest(name, "package.json") or ""
        own = scripts(sources, folder)
        calls = {key: part for key, text in own.items() for part in text.split("&&") if self._word in part}
        script = calls.get("test") or (next(iter(calls.values())) if len(calls) == 1 else "")
        locks = (way for lock, way in _MANAGERS.items() if sources.nearest(name, lock) is not None)
        launch = " ".join([*re.findall(_SETTING, script), *self.launch(next(locks, "npx"), script)])
        file = File(name, self.name, folder, launch, opening_comments(source.tree))
        if built := compiled(sources, name, folder, own, self._word):
            file.build, file.output = built
            file.launch = f"{file.build} && {launch}"
        return file

    def launch(self, manager: str, script: str) -> list[str]:
        flag = "--experimental-vm-modules"
        settings = [f"NODE_OPTIONS={flag}"] if f"node {flag}" in script else []
        configs = re.findall(r" (?:--config|-c)[ =]([\w./-]+)", script)
        return [*settings, manager, self.program, *(f"--config={shlex.quote(path)}" for path in configs)]

    def other_launches(self, sources: Sources, file: File) -> list[str]:
        return [re.sub(r"\b(?:pnpm exec|yarn) ", "npx ", file.launch)]

    def listing(self, files: Sequence[File], scope: Sequence[str] | None) -> str | None:
        if not self.lists_by_filter:
            return None
        cases = [case for file in files for case in file.cases]
        call = self.call(files[0].launch, cases, files) if scope is None else files[0].launch
        return f"{call} {self.name_flags[0]} 'no test has this title'"

    def worth_listing(self, files: Sequence[File]) -> Sequence[File]:
        """Loading is most of a run, so of many files only a few with generated titles are asked about."""
        if not self.lists_by_filter or len(files) <= _MOST_LISTED:
            return files
        return [file for file in files if any(HOLE in case.name for case in file.cases)][:_MOST_LISTED]

    def settings(self, sources: Sources, file: File) -> str:
        configs = (f"{tool}.config.{end}" for tool in (self.name, "vite") for end in _CONFIG_ENDINGS)
        return "".join(sources.text(join(file.folder, name)) for name in ("package.json", *configs))

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        return files[0].launch

    def find(self, file: File, source: Source) -> Iterator[Case]:
        groups: list[tuple[int, Case]] = []  # those still open, each with where it ends
        headings: dict[int, str] = {}
        test_end = 0
        for call in source.nodes("call_expression"):
            callee = re.fullmatch(_CALLEE, field_text(call, "function"))
            if not callee or (span := call.range()).start.index < test_end:
                continue
            if not (arguments := parts(call.field("arguments"))) or "function" in arguments[0].kind():
                continue
            # Without a function, `test.skip(slow, "why")` is a note and no test.
            if (len(arguments) < 2 or arguments[-1].kind() == "string") and not callee["todo"]:
                continue
            groups = [group for group in groups if group[0] > span.start.index]
            block, outer = groups[-1] if groups else (0, Case(file, (), "", "", ""))
            title = (
                re.sub(_PLACEHOLDER, HOLE, _title(arguments[0])) if callee["table"] else _title(arguments[0])
            )
            about, apart = lines_above(call.parent() or call)
            heading = headings[block] = apart or headings.get(block, "")
            path, spans = (*outer.path, title), (*outer.lines, line_range(call))
            is_foreign = callee["context"] and not self.has_context
            collected = outer.collected and not (is_foreign or any(callee.group("prefix", "todo")))
            section = f"{outer.section}\n{heading}"
            if callee["group"]:
                groups.append(
                    (span.end.index, Case(file, path, "", f"{section}\n{about}", "", spans, collected))
                )
            else:
                test_end = span.end.index
                yield Case(file, path, about, section.strip(), call.text(), spans, collected)

    def selectors(self, cases: Sequence[Case], files: Sequence[File]) -> list[str]:
        folder = filled_folder(cases, files)
        names = [folder] if folder else [file.local for file in by_file(cases)]
        words = [
            shlex.quote(escape(name).replace(r"\.", ".") if self.takes_patterns else name) for name in names
        ]
        return (
            words
            if are_whole_files(cases)
            else [*words, self.name_flags[0], always_quoted(self._pattern(cases))]
        )

    def _pattern(self, cases: Sequence[Case]) -> str:
        """The shortest form that selects just these cases, else the strictest."""
        others = {case for file in by_file(cases) for case in file.cases} - set(cases)
        start, end = self.title_ends

        def shortest(case: Case) -> str:
            titles = [escape(title) for title in case.path]
            plain = [title for title in titles if ".*" not in title]
            forms = [*plain, titles[-1] + end, ".*".join(titles) + end]
            exact = (form for form in forms if not any(map(self._title_test(form), others)))
            return next(exact, start + self.title_joint.join(titles) + end)

        pattern = "|".join(dict.fromkeys(map(shortest, cases)))
        # A leading dash would be an option, and /x/ may be read as a literal.
        return f"({pattern})" if pattern.startswith(("-", "/")) or not pattern else pattern

    def _title_test(self, pattern: str) -> Callable[[Case], bool]:
        search = matcher(pattern, re.IGNORECASE if self.takes_patterns else 0)
        return lambda case: any(map(search, self.titles(case)))

    def titles(self, case: Case) -> list[str]:
        """The texts in which the runner looks for a title pattern."""
        return [" ".join(case.path)]

    def is_named(self, operand: str, folder: str, file: File) -> bool:
        """Whether an operand that is no folder above the file picks it."""
        return bool(matcher(operand, re.IGNORECASE)(file.run_name.removeprefix(folder)))

    def select(self, arguments: Sequence[str], folder: str, files: Sequence[File]) -> list[Case]:
        operands, options = split_options(
            arguments, valued=(*self.name_flags, *self.valued, *_VALUED), harmless=_HARMLESS
        )
        if operands[:1] == self.program.split()[1:]:
            del operands[:1]
        tests = [self._title_test(pattern) for flag in self.name_flags for pattern in options.get(flag, ())]
        return [
            case
            for file in files
            if is_within(file.name, folder)
            and any(
                is_within(file.run_name, resolve(folder, operand)) or self.is_named(operand, folder, file)
                for operand in operands or ["."]
            )
            for case in file.cases
            if not tests or any(test(case) for test in tests)
        ]


def scripts(sources: Sources, folder: str) -> dict[str, str]:
    """The scripts of a folder's package.json."""
    try:
        found = json.loads(sources.text(join(folder, "package.json")))["scripts"]
        return {name: text for name, text in found.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def escape(text: str) -> str:
    # Python's own escapes, such as "\ ", are noise here.
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text).replace(HOLE, ".*")


def _title(node: SgNode) -> str:
    if node.kind() not in ("string", "template_string"):
        return HOLE
    title = "".join(map(_piece, node.children()[1:-1]))
    return "".join(letter if letter.isprintable() else HOLE for letter in title)


def _piece(node: SgNode) -> str:
    text = node.text()
    if node.kind() == "string_fragment":
        return text
    return text[1] if node.kind() == "escape_sequence" and text[1] in "'\"`\\$" else HOLE
