"""Reading a command that does nothing but run named tests. Any word that we do not know rules it out."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

# Words that bash and shlex read alike: nothing is expanded, redirected or chained.
_WORD = r"""(?:[\w@%+=:,./\[\]-]|'[^'\n]*+'|"(?:[^"$`\\\n]|\\[^$`\n]|\$(?="))*+")++"""
_COMMAND = re.compile(rf"(?:cd ++(?P<folder>\w[\w./-]*+) *+&& *+)?(?P<words>{_WORD}(?: ++{_WORD})*+)")
_SETTINGS = r"(?:[A-Z_][A-Z\d_]*+=[\w./:,-]*+ )*+"
_FOLDER = r"(?:[\w./-]*/)?"
_PYTHON = r"(?:(?:uv|poetry|pipenv|pdm) run (?:--(?:frozen|locked|no-sync|quiet) )*+)?"
_NODE = r"(?:npx (?:--no-install |--no |--yes |-y )?|pnpm (?:exec )?|yarn )?"
_LAUNCHER = re.compile(
    rf"{_SETTINGS}(?:{_PYTHON}{_FOLDER}(?:python[\d.]*+ -m )?(?P<python>pytest)"
    rf"|{_NODE}{_FOLDER}(?P<node>jest|vitest)(?:(?<=vitest) run)?"
    r"|(?P<script>npm (?:run )?test --|pnpm (?:run )?test|yarn test))(?= )"
)
_SCRIPTS = {"jest": "jest", "vitest": "vitest", "vitest run": "vitest", "vitest --run": "vitest"}
# These change only what is printed, or how soon a failing run stops.
_DROPPED = {
    "pytest": re.compile(
        r"-[qvx]++|-r[a-zA-Z]++|--(?:quiet|verbose|exitfirst|no-header|disable-warnings)"
        r"|--(?:tb=(?:auto|long|short|line|native|no)|color=(?:yes|no|auto)|(?:maxfail|durations)=\d++)"
    ),
    "jest": re.compile(r"--(?:verbose|colors|no-colors?|bail=\d++)"),
    "vitest": re.compile(r"--(?:reporter=(?:verbose|dot|default)|no-color|bail=\d++)"),
}
# These may change a result, so only commands that agree on them are merged.
_KEPT = {
    "pytest": re.compile(r"-s|--strict-markers"),
    "jest": re.compile(r"-i|--(?:ci|runInBand|silent|forceExit|runTestsByPath|no-coverage)"),
    "vitest": re.compile(r"--run"),
}
_PYTEST_TARGET = re.compile(r"\w[\w./-]*\.py(?:::\w++)*+(?:(?<!\.py)\[.*\])?")
_JS_TARGET = re.compile(r"\w[\w./@-]*\.[cm]?[jt]sx?")
# The part of regular expressions that JavaScript and Python read alike, and match quickly.
_LITERAL = r"(?:[^\\^$.*+?()[\]{}|]|\\[ -/:-@\[-`{-~]|\.(?![*+?]))"
_CHOICE = rf"\((?:\?:)?{_LITERAL}++(?:\|{_LITERAL}++)*+\)"
_BRANCH = rf"\^?(?:{_LITERAL}|{_CHOICE})++(?:\.[*+](?:{_LITERAL}|{_CHOICE})*+)?\$?"
_PATTERN = re.compile(rf"{_BRANCH}(?:\|{_BRANCH})*+")
_LONGEST = 8000


@dataclass(frozen=True, slots=True)
class Plain:
    runner: str
    folder: str  # where it runs, from the root
    launcher: str  # shell text: up to and including the runner's name
    options: tuple[str, ...]
    targets: tuple[str, ...]  # files, or pytest's node ids
    pattern: str | None = None  # jest's and vitest's -t

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(target.partition("::")[0] for target in self.targets))


def read_plain(command: str, root: Path) -> Plain | None:
    whole = _COMMAND.fullmatch(command) if len(command) <= _LONGEST else None
    start = whole and _LAUNCHER.match(whole["words"])
    if not (whole and start):
        return None
    folder = whole["folder"] or "."
    runner = start["python"] or start["node"] or _runner_of_script(root / folder)
    if runner is None:
        return None
    kept, targets, patterns = [], [], []
    words = iter(shlex.split(whole["words"][start.end() :]))
    for word in words:
        if _KEPT[runner].fullmatch(word):
            kept.append(word)
        elif runner != "pytest" and word in ("-t", "--testNamePattern"):
            patterns.append(next(words, ""))
        elif runner != "pytest" and word.startswith("--testNamePattern="):
            patterns.append(word.partition("=")[2])
        elif (_PYTEST_TARGET if runner == "pytest" else _JS_TARGET).fullmatch(word.removeprefix("./")):
            targets.append(word.removeprefix("./") if runner == "pytest" else word)
        elif not _DROPPED[runner].fullmatch(word):
            return None
    if not targets or len(patterns) > 1 or not all(map(_is_simple, patterns)):
        return None
    options, pattern = tuple(sorted(set(kept))), next(iter(patterns), None)
    plain = Plain(runner, folder, start[0], options, tuple(dict.fromkeys(targets)), pattern)
    return None if any(".." in file for file in plain.files) else plain


def _is_simple(pattern: str) -> bool:
    # The runners would read a leading dash as an option, and some patterns as numbers.
    return bool(_PATTERN.fullmatch(pattern)) and not re.fullmatch(r"-.*|[\d.ex ]+", pattern)


def _runner_of_script(folder: Path) -> str | None:
    """The runner behind `npm test`, if that script does nothing else."""
    try:
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return None if "pretest" in scripts or "posttest" in scripts else _SCRIPTS.get(scripts["test"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
