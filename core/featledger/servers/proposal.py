"""Proposing `[[server]]` entries from the ways in which a project already starts. It runs nothing."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from featledger.model.config import CONFIG_NAME, Server
from featledger.servers.launch import Launch, launch_of, scripts_of, text_of, with_free_port
from featledger.shell.script import commands, parse

NOTHING_FOUND = f"Found nothing that starts a web app. Write a [[server]] entry in {CONFIG_NAME}."
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NOT_THE_APP = re.compile(r"\..*|node_modules|docs?|examples?|tests?|e2e|vendor|dist|build|templates?")
_COMPOSE = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_LOCAL_URL = r"https?://(?:localhost|127\.0\.0\.1):(\d+|\$\{?\w+\}?)(/[\w/.-]*)?"


class Proposal(NamedTuple):
    servers: tuple[Server, ...] = ()
    sources: tuple[str, ...] = ()  # the file that each comes from
    notes: tuple[str, ...] = ()  # what a person should look at

    @property
    def heading(self) -> str:
        return f"From {' and '.join(dict.fromkeys(self.sources))}, this may start the app:"

    @property
    def text(self) -> str:
        """The entries as they would stand in the config."""
        import tomlkit

        return tomlkit.dumps({"server": [each.settings for each in self.servers]}) if self.servers else ""


class _Found(NamedTuple):
    source: Path
    folder: Path
    launch: Launch
    path: str = "/"


def propose_servers(root: Path) -> Proposal:
    """One server for each folder that starts one, those with pages first. It may be empty."""
    folders, notes = _folders(root), list[str]()
    by_folder: dict[Path, list[_Found]] = {}
    for found in (
        *(each for folder in folders for each in _in_playwright(folder)),
        *_in_procfile(root),
        *_in_init_script(root),
        *(each for folder in folders for each in _in_package(folder, root)),
        *_in_compose(root, notes),
    ):
        folder = Path(os.path.normpath(found.folder))
        if folder.is_dir() and folder.is_relative_to(root):
            known = by_folder.setdefault(folder, [])
            if all(_is_second_half(each, found) for each in known):
                known.append(found._replace(folder=folder))
    chosen = sorted(
        (each for own in by_folder.values() for each in own), key=lambda f: not f.launch.has_pages
    )
    servers: list[Server] = []
    for found in chosen:
        kind = "api" if servers and not found.launch.has_pages else "web"
        name = kind if found.folder == root else found.folder.name
        taken = any(each.variable == Server(name).variable for each in servers)
        servers.append(_server(f"{name}{len(servers) + 1}" if taken else name, found, root))
        if port := found.launch.fixed_port:
            notes.append(f"{servers[-1].name} fixes port {port}. Let it read PORT, so that several can run.")
    if len(servers) > 1:
        notes.append(
            f"Where {servers[0].name} has the address of {servers[1].name}, "
            f'set that variable to "${servers[1].variable}" under [env].'
        )
    sources = tuple(str(each.source.relative_to(root)) for each in chosen)
    return Proposal(tuple(servers), sources, tuple(notes))


def _is_second_half(known: _Found, found: _Found) -> bool:
    """Whether one file starts both pages and their API in a folder, and not one server in two ways."""
    return known.source == found.source and known.launch.has_pages != found.launch.has_pages


def _server(name: str, found: _Found, root: Path) -> Server:
    move = f"cd {shlex.quote(str(found.folder.relative_to(root)))} && " * (found.folder != root)
    origin = f"http://localhost:{found.launch.fixed_port}" * bool(found.launch.fixed_port)
    return Server(name, move + found.launch.command, origin + found.path)


def _folders(root: Path) -> list[Path]:
    below = (each for pattern in ("*/", "apps/*/") for each in sorted(root.glob(pattern)))
    return [root, *(each for each in below if not _NOT_THE_APP.fullmatch(each.name))]


def _launches(text: str, source: Path, folder: Path) -> Iterator[_Found]:
    for command in commands(parse(text)):
        # A script's variables mostly name its own folder. Where its `cd`s lead nowhere, the last one decides.
        steps = re.sub(r"^.*(?:\$\{?\w+\}?|\$\(.*\)|`.*`)/?", "", command.folder)
        for place in (folder / steps, folder / Path(steps).name):
            if place.is_dir() and (launch := launch_of(command, place)):
                yield _Found(source, place, launch)
                break


def _as_written(text: str, source: Path, folder: Path, port: int = 0) -> _Found:
    """A command that its file says is a server, with what builds it."""
    found = list(_launches(text, source, folder))
    if len(found) == 1 and "$PORT" not in text:
        steps = [each.strip() for each in text.split("&&")[:-1]]
        if not any(step.startswith("cd ") for step in steps):
            command = " && ".join([*steps, found[0].launch.command])
            return found[0]._replace(launch=found[0].launch._replace(command=command))
        if len(steps) == 1:
            return found[0]
    command = with_free_port(text, port) if port else text
    return _Found(source, folder, Launch(command, True, 0 if "$PORT" in command else port))


def _in_playwright(folder: Path) -> Iterator[_Found]:
    for source in sorted(folder.glob("playwright.config.*")):
        text = re.sub(r"(?m)^\s*//.*", "", text_of(source)).partition("webServer")[2]
        for block in re.findall(r"\{(?:\$\{[^{}]*\}|[^{}]|\{[^{}]*\})*\}", text):
            if not (command := re.search(r"""\bcommand:\s*(['"`])(.+?)\1""", block)):
                continue
            line = re.sub(r"\$\{[\w.]*port\}", "$PORT", command[2], flags=re.IGNORECASE)
            url, cwd = re.search(_LOCAL_URL, block), re.search(r"""\bcwd:\s*['"](.+?)['"]""", block)
            port = re.search(r"(?:\bport:\s*|localhost:|127\.0\.0\.1:)(\d+)", block)
            if "${" not in line:
                found = _as_written(
                    line, source, folder / (cwd[1] if cwd else ""), int(port[1] if port else 0)
                )
                yield found._replace(path=(url and url[2]) or "/")


def _in_procfile(root: Path) -> Iterator[_Found]:
    for source in (root / "Procfile.dev", root / "Procfile"):
        if line := re.search(r"(?m)^web:\s*(.+)", text_of(source)):
            yield _as_written(line[1].strip(), source, root)


def _in_init_script(root: Path) -> Iterator[_Found]:
    for source in (root / "init.sh", root / "scripts" / "init.sh"):
        yield from _launches(text_of(source), source, root)


def _in_package(folder: Path, root: Path) -> Iterator[_Found]:
    locks = (name for place in (folder, root) for lock, name in _LOCKS.items() if (place / lock).exists())
    manager, scripts = next(locks, "npm"), scripts_of(folder)
    for name in (name for name in ("dev", "start", "serve") if name in scripts):
        for found in _launches(f"{manager} run {name}", folder / "package.json", folder):
            yield found
            return


def _in_compose(root: Path, notes: list[str]) -> Iterator[_Found]:
    """The services that are built from the project, run without a container, which would not be our child."""
    source = next((root / name for name in _COMPOSE if (root / name).is_file()), None)
    others = []
    for name, service in _services(source).items() if source else ():
        build = service.get("build")
        build = build if isinstance(build, dict) else {"context": build} if build else {}
        folder = root / str(build.get("context", "."))
        if source and build and service.get("ports"):
            dockerfile = text_of(folder / str(build.get("dockerfile", "Dockerfile")))
            command = service.get("command") or "".join(re.findall(r"(?m)^CMD\s+(.+)", dockerfile)[-1:])
            with suppress(ValueError):
                command = json.loads(command) if isinstance(command, str) else command
            line = shlex.join(map(str, command)) if isinstance(command, list) else str(command)
            yield from _launches(line, source, folder)
        elif not build:
            others.append(str(name))
    if source and others:
        notes.append(
            f"{source.name} also runs {', '.join(others)}. Start that yourself, if the app needs it."
        )


def _services(source: Path) -> dict[Any, dict[str, Any]]:
    import yaml

    with suppress(yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError, RecursionError):
        services = yaml.safe_load(text_of(source))["services"]
        return {name: each for name, each in services.items() if isinstance(each, dict)}
    return {}
