"""Telling a command that starts a web server, and making it listen on `$PORT`."""

import json
import posixpath
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from featledger.shell.launchers import unwrap
from featledger.shell.script import Command, commands, parse

_FLAG = "--port $PORT"
# By how a command begins, the arguments that give it the port. The others read PORT by themselves.
_PAGES = {
    r"vite(?: (?:dev|serve|preview))?(?= -|$)": f"{_FLAG} --strictPort",
    r"(?:next|nuxt|nuxi|astro|wrangler|vinxi|react-router|remix) (?:dev|start|preview|vite:dev)": _FLAG,
    r"(?:ng|webpack|vue-cli-service) serve|webpack-dev-server|gatsby develop|docusaurus start": _FLAG,
    r"http-server|parcel(?! build| watch)": _FLAG,
    r"serve": "--listen $PORT",
    r"(?:react-scripts|craco) start": "",
    r"streamlit run": "--server.port $PORT --server.headless true",
    r"http\.server": "$PORT",
}
_OTHERS = {
    r"uvicorn \S+|flask (?:\S+ )*run|fastapi (?:dev|run)|rails (?:s|server)|php artisan serve": _FLAG,
    r"gunicorn \S+|hypercorn \S+": "--bind 127.0.0.1:$PORT",
    r"(?:python )?(?:\S*/)?manage\.py runserver": "$PORT",
    r"nest start": "",
}
_ADDRESS_FLAGS = re.compile(r"(?:-p|--port|--server\.port|-b|--bind|--host|-l|--listen)(=.*)?")
_BARE_ADDRESS = re.compile(r"(?:[\w.]+:)?(?:\d{2,5}|\$\{?\w*PORT\b.*)")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_INTERPRETERS = {"python", "node", "nodemon", "tsx", "ts-node", "ts-node-dev", "bun", "deno", "ruby"}
_LISTENS = re.compile(
    r"\.listen\(|Bun\.serve|Deno\.serve|serve_forever|uvicorn\.run|\bapp\.run\(|\bserve\(\{"
)
_READS_PORT = re.compile(r"""env\.PORT\b|["']PORT["']""")
_OWN_PORT = re.compile(
    r"""(?:\.listen\(|\bport"?\s*[=:]\s*|\(\(["'][\w.]*["'], *)(\d{4,5})\b""", re.IGNORECASE
)
_MOST_BYTES = 512 * 1024


class Launch(NamedTuple):
    command: str
    has_pages: bool = False
    fixed_port: int = 0  # that its source names, where it does not read PORT


def text_of(path: Path) -> str:
    """The text of a small regular file, or nothing."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size < _MOST_BYTES:
            return path.read_text("utf-8-sig", "replace")
    return ""


def package_of(folder: Path) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(package := json.loads(text_of(folder / "package.json")), dict):
            return package
    return {}


def scripts_of(folder: Path) -> dict[str, str]:
    scripts = package_of(folder).get("scripts")
    return {name: str(text) for name, text in scripts.items()} if isinstance(scripts, dict) else {}


def with_free_port(text: str, port: int) -> str:
    """The text with `$PORT` wherever it names this port."""
    return re.sub(rf"(?<![\w.]){port}(?![\w.])", "$PORT", text)


def launch_of(command: Command, folder: Path, depth: int = 0) -> Launch | None:
    """How to run this command on `$PORT`. None unless it is known to start a web server."""
    if not command.words:
        return None
    if command.words[0] in _MANAGERS and (script := _script_launch(command.words, folder, depth)):
        return script
    words = list(command.words[command.words[0] in ("exec", "nohup", "cross-env") :])
    while words and re.match(r"\w+=", words[0]):
        command = command._replace(assignments=(*command.assignments, words.pop(0)))
    if not words:
        return None
    plain = " ".join(unwrap(command._replace(words=tuple(words))).words)
    variables = [each for each in command.assignments if not re.match(r"PORT=|.*\$", each)]
    for pattern, arguments in (_PAGES | _OTHERS).items():
        if re.match(rf"(?:{pattern})(?: |$)", plain):
            if not (line := _line(variables, _without_address(words), folder)):
                return None
            return Launch(f"{line} {arguments}".strip(), pattern in _PAGES)
    return _program_launch(variables, words, folder)


def _script_launch(words: tuple[str, ...], folder: Path, depth: int) -> Launch | None:
    name = next((word for word in words[1:] if word != "run"), "")
    steps = commands(parse(scripts_of(folder).get(name, "")))
    if not steps or depth > 2 or not (inner := launch_of(steps[-1], folder / steps[-1].folder, depth + 1)):
        return None
    call, written = f"{words[0]} run {shlex.quote(name)}", " ".join(steps[-1].words)
    if steps[-1].words[0] in _MANAGERS and inner.command.split()[0] in _MANAGERS:
        return None if steps[-1].folder else inner
    is_fixed = any(each.startswith("PORT=") for each in (*steps[-1].assignments, *steps[-1].words))
    if not is_fixed and written in inner.command:
        more = inner.command.partition(written)[2]
        return inner._replace(command=call + " --" * bool(more and words[0] == "npm") + more)
    # The script fixes its port, so its last command is spelled out.
    before = re.match(r"(?s).*&& *", scripts_of(folder)[name]) if len(steps) > 1 else None
    path = 'export PATH="$PWD/node_modules/.bin:$PATH"'
    return inner._replace(command=f"{path} && {before[0] if before else ''}{inner.command}")


def _program_launch(variables: list[str], words: list[str], folder: Path) -> Launch | None:
    """An interpreter's call of a file that listens."""
    if not any(re.sub(r"[\d.]+$", "", posixpath.basename(word)) in _INTERPRETERS for word in words[:3]):
        return None
    files = (word for word in words if re.search(r"\.(?:py|rb|[cm]?[jt]s)$", word))
    if not (source := next(filter(_LISTENS.search, (text_of(folder / file) for file in files)), "")):
        return None
    words = [
        "$PORT" if _BARE_ADDRESS.fullmatch(word) and (before in ("-p", "--port") or "." in before) else word
        for before, word in zip(["", *words], words, strict=False)
    ]
    if not (line := _line(variables, words, folder)):
        return None
    own = None if _READS_PORT.search(source) or "$PORT" in words else _OWN_PORT.search(source)
    return Launch(line, fixed_port=int(own[1]) if own else 0)


def _without_address(words: list[str]) -> list[str]:
    kept: list[str] = []
    skip = False
    for word in words:
        if flag := _ADDRESS_FLAGS.fullmatch(word):
            skip = not flag[1]
        elif skip and not word.startswith("-"):
            skip = False
        elif not _BARE_ADDRESS.fullmatch(word) or (kept and kept[-1] in ("-w", "--workers", "--timeout")):
            kept.append(word)
            skip = False
    return [word for word in kept if word not in ("--open", "--strictPort")]


def _line(variables: list[str], words: list[str], folder: Path) -> str:
    """The words as shell text. Empty if they rely on a variable of the script that they come from."""
    if any("$" in word and word != "$PORT" for word in words):
        return ""
    for environment in (".venv", "venv"):
        if "/" not in words[0] and (folder / environment / "bin" / words[0]).exists():
            words = [f"{environment}/bin/{words[0]}", *words[1:]]
    pairs = (each.partition("=") for each in variables)
    assignments = [f"{name}={shlex.quote(value)}" for name, _, value in pairs]
    return " ".join([*assignments, *(word if word == "$PORT" else shlex.quote(word) for word in words)])
