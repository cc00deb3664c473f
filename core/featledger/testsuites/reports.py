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

LIST_VARIABLE = "FEATLEDGER_LIST"  # has pytest report the tests that it only collects

_REPORTERS = Path(__file__).with_name("reporters")
_STOOD_IN_FOR = ("node", "pytest", "go", "cargo", "bun")
_COMPILED_CALL = re.compile(
    r"(?<![^\s;&|(])(?:[\w~$./-]*/)?(?:go|cargo|bun)(?= (?:\+\S++ )?test(?![^\s;&|)]))"
)
# A file or folder named like the goal makes it "up to date". A source file of that name shows a real target.
# Where it is only a prerequisite, a file may be a program to build, so only a folder is overruled.
_TEST_GOALS = "test tests check checks spec e2e unit integration smoke verify"
_ALWAYS_MAKE = (
    f".PHONY: $(filter-out $(basename $(wildcard *.c *.cc *.cpp)),"
    f"$(wildcard $(filter {_TEST_GOALS},$(MAKECMDGOALS)))"
    f" $(patsubst %/.,%,$(wildcard $(addsuffix /.,{_TEST_GOALS}))))"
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
    stand_in = folder / "stand_in.sh"
    stand_in.write_text(f"#!{' '.join(_bash())}\n{stand_in.read_text()}")
    stand_in.chmod(0o700)
    (folder / "bin").mkdir()
    for name in _STOOD_IN_FOR:
        if real := shutil.which(name, path=path):
            (folder / "bin" / name).symlink_to(stand_in)
            (folder / f"real-{name}").write_bytes(os.fsencode(real))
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
    """The command, changed where its own PATH or PYTHONPATH would drop the reporters in `folder`."""
    return _keep_stand_ins(_keep_python_path(command, folder), folder)


def _keep_python_path(command: str, folder: Path) -> str:
    setting = r"\bPYTHONPATH=(?=[^\s;&])"
    if not (written := re.findall(setting, command)):
        return command
    set_here = [
        word
        for each in commands(parse(command))
        for word in (*each.assignments, *(each.words if each.words[:1] in (("env",), ("export",)) else ()))
        if re.match(setting, word)
    ]
    # Otherwise one of them is only text, such as a pattern for grep.
    if len(set_here) != len(written) or re.search(r"""["']PYTHONPATH=""", command):
        return command
    ours = shlex.quote(str(folder))

    def with_ours(found: re.Match[str]) -> str:
        # `$PYTHONPATH:src` must still start with an empty entry, which Python takes for the current folder.
        value = re.sub(r"\$PYTHONPATH\b|\$\{PYTHONPATH}", lambda _: f"${{PYTHONPATH%{ours}}}", found[1])
        return f"PYTHONPATH={ours}:{value}"  # bash expands a ~ after the colon too

    return re.sub(rf"{setting}([^\s']*+)", with_ours, command)


def _keep_stand_ins(command: str, folder: Path) -> str:
    """Calls go, cargo and bun through the stand-in, also after `source ~/.cargo/env` or by a full path."""
    if not (written := _COMPILED_CALL.findall(command)):
        return command
    calls = [
        each
        for each in commands(parse(command))
        if each.words and _COMPILED_CALL.match(" ".join(each.words[:3]))
    ]
    through = shlex.join([*_bash(), str(folder / "stand_in.sh")])
    is_plain = len(calls) == len(written)
    return _COMPILED_CALL.sub(lambda found: f"{through} {found[0]}", command) if is_plain else command


def _bash() -> list[str]:
    return [shutil.which("bash") or "/bin/bash", "-p"]  # with -p, it reads no start-up file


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
