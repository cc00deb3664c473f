"""What a JavaScript project's package.json files say about running its tests."""

import json
import re
import shlex
from posixpath import join

from featledger.source.paths import folders_above
from featledger.source.trees import Sources

_MANAGERS = {"pnpm-lock.yaml": "pnpm exec", "yarn.lock": "yarn"}
_PROGRAMS = {"jest": "jest", "vitest": "vitest run", "playwright": "playwright test"}
_CONFIG_ENDINGS = ("ts", "js", "mts", "mjs", "cjs", "json")
_SETTING = re.compile(r"""\b[A-Z_]+=(?:[\w./=:-]+|'[\w ./=:-]*'|"[\w ./=:-]*")(?= )""")
_CONFIG = re.compile(r" (?:--config|-c)[ =]([\w./-]+)")
_NODE_FLAG = re.compile(
    r"--(?:import|loader|require|env-file)[ =][\w@./-]+|--experimental-(?!test-cov)[\w-]+"
)


def scripts(sources: Sources, folder: str) -> dict[str, str]:
    try:
        found = json.loads(sources.text(join(folder, "package.json")))["scripts"]
        return {name: text for name, text in found.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def home(sources: Sources, name: str, runner: str) -> str | None:
    """The closest package that configures, calls or depends on the runner."""
    for folder in folders_above(name):
        is_configured = any(join(folder, f"{runner}.config.{end}") in sources for end in _CONFIG_ENDINGS)
        if is_configured or re.search(rf'[" @]{runner}[" /]', sources.text(join(folder, "package.json"))):
            return folder
    return None


def launch(sources: Sources, name: str, folder: str, runner: str) -> str:
    """The runner with the settings, loaders and config that the package's own script gives it."""
    word = "--test" if runner == "node" else runner
    own = scripts(sources, folder)
    calls = {key: part for key, text in own.items() for part in text.split("&&") if word in part}
    script = calls.get("test") or (next(iter(calls.values())) if len(calls) == 1 else "")
    locks = (way for lock, way in _MANAGERS.items() if sources.nearest(name, lock) is not None)
    manager = next(locks, "npx")
    words = _SETTING.findall(script)
    if runner == "node":
        program = f"{manager} tsx" if re.search(r"(?<!--import)(?:^| )tsx --", script) else "node"
        return " ".join([*words, program, *_NODE_FLAG.findall(script), "--test"])
    if "node --experimental-vm-modules" in script:
        words.append("NODE_OPTIONS=--experimental-vm-modules")
    configs = [f"--config={shlex.quote(path)}" for path in _CONFIG.findall(script)]
    return " ".join([*words, manager, _PROGRAMS[runner], *configs])
