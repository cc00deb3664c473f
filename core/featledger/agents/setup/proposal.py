"""The settings that a project's own files suggest. Nothing is run to find them."""

import json
import re
from typing import NamedTuple

from featledger.model.config import Config
from featledger.project import Project
from featledger.source.trees import Sources
from featledger.testsuites.runners._javascript import scripts

_LINT = ("lint",)
_TYPES = ("typecheck", "type-check", "check-types", "check:types", "types", "mypy", "tsc")
_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_LAUNCHERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_TOOLCHAINS = {"Cargo.toml": "cargo check", "go.mod": "go vet ./..."}
_RULE = re.compile(r"^(\w[\w .-]*):(?!:?=)(.*(?:\n\t.*)*)", re.MULTILINE)
# A check that rewrites files makes its own run inconclusive, and one that watches never ends.
_UNFIT = re.compile(r"--(?:fix|write|apply|watch)\b|no test specified")


class Proposal(NamedTuple):
    check: str
    lint: tuple[str, ...]
    offer: str  # only in a comment: a missing tool, or one unfinished item's test, would stop every verify

    def as_toml(self) -> str:
        check = f"check = {json.dumps(self.check)}" if self.check else f"# check = {json.dumps(self.offer)}"
        lint = f"lint = {json.dumps(self.lint)}" if self.lint else '# lint = ["*.py: ruff check {file}"]'
        return f"{check}\n{lint}"


def propose(project: Project) -> Proposal:
    sources = Sources(project, Config())
    names = {name for name in sources if "/" not in name}
    targets, own = _make_targets(sources), _package_scripts(sources)
    python, python_lint = _python_checks(sources)
    by_tool = [*_quick(own), *python, *(command for name, command in _TOOLCHAINS.items() if name in names)]
    tasks = own | targets
    compiler = ["npx --no -- tsc --noEmit"] if {"tsconfig.json", "package.json"} <= names else []
    checks = _quick(targets) or by_tool or _first(tasks, ("check",)) or compiler or _first(tasks, ("build",))
    has_eslint = any(name.startswith((".eslintrc", "eslint.config.")) for name in names)
    eslint = [f"*.{ending}: npx --no -- eslint {{file}}" for ending in ("[jt]s", "[jt]sx") if has_eslint]
    check = " && ".join(checks)
    if _lacks_packages(sources) and not {*own.values(), *compiler}.isdisjoint(checks):
        return Proposal("", tuple(python_lint), check)
    return Proposal(check, (*python_lint, *eslint), tasks.get("test", "make lint"))


def _lacks_packages(sources: Sources) -> bool:
    """Whether the packages are not installed. Yarn may keep them out of node_modules, in its own file."""
    is_installed = any((sources.root / name).exists() for name in ("node_modules", ".pnp.cjs"))
    return "ependencies" in sources.text("package.json") and not is_installed


def _quick(tasks: dict[str, str]) -> list[str]:
    return [*_first(tasks, _LINT), *_first(tasks, _TYPES)]


def _first(tasks: dict[str, str], names: tuple[str, ...]) -> list[str]:
    return [tasks[name] for name in names if name in tasks][:1]


def _make_targets(sources: Sources) -> dict[str, str]:
    text = next(
        (sources.text(name) for name in ("GNUmakefile", "makefile", "Makefile") if name in sources), ""
    )
    rules = (rule for rule in _RULE.finditer(text) if not _UNFIT.search(rule[2]))
    return {target: f"make {target}" for rule in rules for target in rule[1].split()}


def _package_scripts(sources: Sources) -> dict[str, str]:
    runner = next((name for lock, name in _RUNNERS.items() if lock in sources), "npm")
    # The root's script often hands over to a workspace's of the same name.
    folders = (name.rpartition("/")[0] for name in sources if name.rpartition("/")[2] == "package.json")
    unfit = {name for at in folders for name, text in scripts(sources, at).items() if _UNFIT.search(text)}
    return {name: f"{runner} run {name}" for name in scripts(sources, "") if name not in unfit}


def _python_checks(sources: Sources) -> tuple[list[str], list[str]]:
    """The Python checks to propose: those for the whole project, and those for one file."""

    def launch(tool: str) -> str:
        own = ".venv/bin/" if (sources.root / ".venv/bin" / tool).is_file() else ""
        return next((way for lock, way in _LAUNCHERS.items() if lock in sources), own) + tool

    settings = "\n".join(map(sources.text, ("pyproject.toml", "mypy.ini", ".mypy.ini", "setup.cfg")))
    checks, lint = [], []
    if "ruff.toml" in sources or ".ruff.toml" in sources or re.search(r"(?m)^\[tool\.ruff\b", settings):
        checks.append(f"{launch('ruff')} check .")
        lint.append(f"*.py: {launch('ruff')} check {{file}}")
    if section := re.search(r"(?m)^\[(?:tool\.)?mypy\].*(?:\n(?!\[).*)*", settings):
        names_its_files = re.search(r"(?m)^(?:files|packages|modules)\s*=", section[0])
        checks.append(launch("mypy") + ("" if names_its_files else " ."))
    return checks, lint
