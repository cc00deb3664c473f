"""Asking the runners of a check for their reports, through its environment, and reading them back."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from featledger.shell.script import commands, parse
from featledger.testsuites.results import RunnerReport, Status, TestResult

_REPORTERS = Path(__file__).with_name("reporters")
_STOOD_IN_FOR = ("node", "pytest", "go", "cargo", "bun")
# A file or folder named like the goal makes it "up to date". A source file of that name shows a real target.
_TEST_GOALS = "test tests check checks spec e2e unit integration smoke verify"
_ALWAYS_MAKE = (
    f".PHONY: $(filter-out $(basename $(wildcard *.c *.cc *.cpp)),"
    f"$(wildcard $(filter {_TEST_GOALS},$(MAKECMDGOALS))))"
)


def ask_for_reports(folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Installs the reporters in an empty folder, and returns `env` with the variables that load them.

    Each reporter finds the folder by its own path, since turbo lets only PATH and NODE_OPTIONS through.
    """
    given = {**os.environ, **env}
    path = given.get("PATH", os.defpath)
    for file in _REPORTERS.glob("[!_]*.*"):
        shutil.copyfile(file, folder / file.name)
    (folder / "python").write_text(f"{sys.executable}\n")
    (folder / "stand_in.sh").chmod(0o700)
    (folder / "bin").mkdir()
    for name in _STOOD_IN_FOR:
        if shutil.which(name, path=path):
            (folder / "bin" / name).symlink_to(folder / "stand_in.sh")
    always_make = _ALWAYS_MAKE.replace("$", "$$").replace(" ", "\\ ")
    return {
        **env,
        "PATH": f"{folder}/bin:{path}",
        "PYTHONPATH": ":".join(filter(None, (str(folder), given.get("PYTHONPATH")))),
        "NODE_OPTIONS": f'{given.get("NODE_OPTIONS", "")} --require "{folder}/preload.cjs"'.lstrip(),
        "GNUMAKEFLAGS": f"{given.get('GNUMAKEFLAGS', '')} --eval={always_make}".lstrip(),
        # A cached task replays its old output, and runs nothing.
        "TURBO_FORCE": "true",
        "NX_SKIP_NX_CACHE": "true",
    }


def keep_reporters(command: str, folder: Path) -> str:
    """The command with our folder added wherever it sets PYTHONPATH, which would drop the reporters."""
    setting = r"\bPYTHONPATH=(?=[^\s;&])"
    if not (written := re.findall(setting, command)):
        return command
    set_here = [
        word
        for each in commands(parse(command))
        for word in (*each.assignments, *(each.words if each.words[:1] in (("env",), ("export",)) else ()))
        if re.match(setting, word)
    ]
    # Otherwise one of them is only text, such as a pattern for grep. Bash expands a ~ after the colon too.
    is_plain = len(set_here) == len(written) and not re.search(r"""["']PYTHONPATH=""", command)
    return (
        re.sub(setting, lambda _: f"PYTHONPATH={shlex.quote(str(folder))}:", command) if is_plain else command
    )


def read_reports(folder: Path) -> list[RunnerReport]:
    """The reports in the order in which their runners started."""
    return [report for file in sorted(folder.glob("*.jsonl")) for report in _parse(file.read_bytes())]


def _parse(data: bytes) -> Iterator[RunnerReport]:
    lines = []
    with suppress(ValueError):  # a killed runner may leave half a line
        for line in data.splitlines():
            lines.append(json.loads(line))
    starts = [at for at, line in enumerate(lines) if "runner" in line]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        head, *rest = lines[start:end]
        tests = tuple(TestResult(**test | {"status": Status(test["status"])}) for test in rest if test)
        yield RunnerReport(head["runner"], tuple(head["arguments"]), head["cwd"], tests, {} in rest)
