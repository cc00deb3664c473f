"""Giving a project what its first browser test needs. A person sees `description` before anything is done."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from featledger.model.errors import FeatledgerError, WriteError
from featledger.model.secrets import mask
from featledger.process.command import run_command
from featledger.process.temporary import temporary_folder
from featledger.project import Project
from featledger.testsuites.reasons import reason_of

_PACKAGE = "@playwright/test"
_CONFIG = "playwright.config.mjs"
_ANY_CONFIG = re.compile(r"(?:^|/)playwright\.config\.[cm]?[jt]s$")
_IGNORED = ("node_modules", "test-results", "playwright-report")
_BROWSER_VARIABLE = "CHROMIUM_PATH"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_ADDS = {
    "pnpm-lock.yaml": "pnpm add --save-dev --ignore-workspace-root-check",
    "yarn.lock": "yarn add --dev",
    "bun.lock": "bun add --dev",
    "bun.lockb": "bun add --dev",
}
_INSTALL_SECONDS = 900
_SETTINGS = """\
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, defineConfig } from "@playwright/test";

// The browser is the one in %(variable)s, else Playwright's own, else one on PATH.
function installedBrowser() {
  if (process.env.%(variable)s) return process.env.%(variable)s;
  if (existsSync(chromium.executablePath())) return undefined;
  const folders = (process.env.PATH ?? "").split(delimiter);
  return [%(browsers)s]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((file) => existsSync(file));
}

export default defineConfig({
  testDir: "e2e",
  // jest and vitest leave a file named *.e2e.js alone.
  testMatch: /\\.(e2e|spec|test)\\.[cm]?[jt]s$/,
  // The tests share one app and its data.
  workers: 1,
  reporter: "list",
  use: {
    baseURL: process.env.FEATLEDGER_URL,
    screenshot: "on",
    trace: "retain-on-failure",
    launchOptions: { executablePath: installedBrowser() },
  },
});
""" % {"variable": _BROWSER_VARIABLE, "browsers": ", ".join(f'"{name}"' for name in _BROWSERS)}  # noqa: UP031


@dataclass(frozen=True)
class PlaywrightSetup:
    """What is still to do. It is false when the project lacks nothing."""

    folder: Path
    additions: dict[str, str]  # by name in the folder: the text to append, or that of a new file
    commands: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.additions or self.commands)

    @property
    def description(self) -> str:
        """A line for each step."""
        lines = [
            f"Add {', '.join(text.split())} to {name}" if (self.folder / name).exists() else f"Write {name}"
            for name, text in self.additions.items()
        ]
        return "\n".join([*lines, *(f"Run `{command}`" for command in self.commands)])


def playwright_setup(project: Project) -> PlaywrightSetup:
    """What `set_up_playwright` would do. It only reads."""
    own = _configured_in(project)
    folder = own or (project.home if (project.home / "package.json").exists() else project.root)
    above = [each for each in (folder, *folder.parents) if each.is_relative_to(project.root)]
    additions, commands = {}, []
    if not own:
        additions[_CONFIG] = _SETTINGS
    if not any((each / "node_modules" / _PACKAGE).exists() for each in above):
        commands.append(_install_command(folder, above))
        if not (folder / "package.json").exists():
            additions["package.json"] = '{\n  "private": true\n}\n'
    if not (additions or commands):
        return PlaywrightSetup(folder, {}, ())
    if not installed_browser():
        commands.append("npx playwright install chromium")
    ignored = {line.strip("/* ") for each in above for line in _text(each / ".gitignore").splitlines()}
    if lines := "".join(f"{name}\n" for name in _IGNORED if name not in ignored):
        last = _text(folder / ".gitignore")[-1:]
        additions[".gitignore"] = "\n" * (last not in ("", "\n")) + lines
    return PlaywrightSetup(folder, additions, tuple(commands))


def set_up_playwright(
    project: Project, cancel: Event | None = None, on_output: Callable[[bytes], None] = lambda _: None
) -> None:
    """Does what `playwright_setup` describes, and commits nothing. After a failure it can be called again."""
    setup = playwright_setup(project)
    for command in setup.commands[:1]:
        if not shutil.which(program := command.split()[0]):
            raise FeatledgerError(f"Playwright needs Node.js and {program}, which is not on PATH.")
    # The config comes last, since it is what marks the project as set up.
    _append(setup, [name for name in setup.additions if name != _CONFIG])
    for command in setup.commands:
        _run(command, setup.folder, cancel or Event(), on_output)
    _append(setup, [name for name in setup.additions if name == _CONFIG])


def installed_browser() -> str:
    """The path of a Chromium that Playwright did not download, or nothing."""
    return os.environ.get(_BROWSER_VARIABLE) or next(filter(None, map(shutil.which, _BROWSERS)), "")


def _configured_in(project: Project) -> Path | None:
    """The folder of the project's own config that is nearest to the top."""
    names = sorted(filter(_ANY_CONFIG.search, project.code(project.read_config()).hashes), key=len)
    return (project.root / names[0]).parent if names else None


def _install_command(folder: Path, above: list[Path]) -> str:
    adds = (add for each in above for lock, add in _ADDS.items() if (each / lock).exists())
    add = next(adds, "npm install --save-dev --no-audit --no-fund")
    # Adding it again would move the version that the project chose.
    is_listed = f'"{_PACKAGE}"' in _text(folder / "package.json")
    return f"{add.split()[0]} install" if is_listed else f"{add} {_PACKAGE}"


def _append(setup: PlaywrightSetup, names: list[str]) -> None:
    for name in names:
        try:
            with (setup.folder / name).open("a") as file:
                file.write(setup.additions[name])
        except OSError as error:
            raise WriteError(f"Cannot write {name}: {error.strerror}.") from error


def _run(command: str, cwd: Path, cancel: Event, on_output: Callable[[bytes], None]) -> None:
    with temporary_folder() as logs:
        outcome = run_command(
            command, cwd=cwd, timeout=_INSTALL_SECONDS, log=logs / "log", cancel=cancel, on_output=on_output
        )
    if outcome.exit_code != 0:
        hint = f" Install Chromium, or name it in {_BROWSER_VARIABLE}." * command.endswith("chromium")
        why = outcome.stopped or mask(reason_of((), outcome.text))
        raise FeatledgerError(f"`{command}` failed: {why}.{hint}")


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8-sig", errors="replace")
    return ""
