"""The commands that install or build what a project's tests need. They are only ever offered."""

import re
import shutil
import tomllib
from posixpath import join

from featledger.source.paths import folders_above
from featledger.source.trees import Sources
from featledger.testsuites.cases import File, in_folder
from featledger.testsuites.runner import all_runners
from featledger.testsuites.runners._javascript import scripts

_BY_LOCK = {
    "python": {
        "uv.lock": "uv sync --all-extras",
        "poetry.lock": "poetry install",
        "pdm.lock": "pdm install",
        "Pipfile": "pipenv install --dev",
    },
    "javascript": {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "yarn.lock": "yarn install",
        "bun.lock": "bun install",
        "bun.lockb": "bun install",
        "package-lock.json": "npm ci",
        "package.json": "npm install",
    },
    "go": {"go.mod": "go mod download"},
    "rust": {"Cargo.toml": "cargo fetch"},
    "rb": {"Gemfile": "bundle install"},
    "php": {"composer.json": "composer install"},
    "cs": {"global.json": "dotnet restore"},
}
_REQUIREMENTS = re.compile(r"(?:(?:dev|test)[_-])?requirements(?:[_/-](?:dev|tests?|base))?\.txt")


def setup_command(sources: Sources, file: File, why: str) -> str:
    """What sets up the environment for a test file, from the root. Empty if nothing would mend `why`."""
    language = next(iter(all_runners()[file.runner].languages), file.name.rpartition(".")[2])
    for lock, command in _BY_LOCK.get(language, {}).items():
        folder = sources.nearest(file.name, lock)
        if folder is not None and (language != "python" or shutil.which(command.split()[0])):
            return "" if _leaves_out(sources, join(folder, lock), why) else in_folder(folder, command)
    return in_folder(file.folder, _pip(sources, file)) if language == "python" else ""


def build_command(sources: Sources) -> str:
    """The call of the `build` script at the project's root. Empty if it has none."""
    if "build" not in scripts(sources, ""):
        return ""
    install = next(command for lock, command in _BY_LOCK["javascript"].items() if lock in sources)
    return f"{install.split()[0]} run build"


def _leaves_out(sources: Sources, lock: str, why: str) -> bool:
    """Whether npm's lock lacks the missing package, as it does one that only a host such as VS Code gives."""
    missing, text = re.fullmatch(r"((?:@[\w.-]+/)?[\w.-]+)\S* is not installed", why), sources.text(lock)
    return bool(missing and '"node_modules/' in text and f'node_modules/{missing[1]}"' not in text)


def would_install(sources: Sources, file: File) -> bool:
    """Whether the file's launcher would download packages by itself, which needs a person's consent."""
    above = [sources.root / folder for folder in folders_above(file.name)]
    if re.search(r"\buv run\b", file.launch):
        return not any((folder / ".venv").exists() for folder in above)
    if not (program := re.search(r"\bnpx (\w+)", file.launch)) or shutil.which(program[1]):
        return False
    folders = (*above, *sources.root.parents)
    return not any((folder / "node_modules/.bin" / program[1]).exists() for folder in folders)


def _pip(sources: Sources, file: File) -> str:
    names = (name.removeprefix(join(file.folder, "")) for name in sources if name.startswith(file.folder))
    wanted = [f"-r {name}" for name in names if _REQUIREMENTS.fullmatch(name)]
    try:
        project = tomllib.loads(sources.text(join(file.folder, "pyproject.toml"))).get("project", {})
        extras = [n for n in ("dev", "test", "tests") if n in project.get("optional-dependencies", ())]
    except (ValueError, AttributeError, TypeError):
        project, extras = {}, []
    if project or join(file.folder, "setup.py") in sources:
        wanted.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    wanted += ["pytest"] if file.runner == "pytest" else []
    own = re.search(r"[\w./]*venv/bin/python", file.launch)
    python = own[0] if own else "python3 -m venv .venv && .venv/bin/python"
    return f"{python} -m pip install {' '.join(wanted)}" if wanted else ""
