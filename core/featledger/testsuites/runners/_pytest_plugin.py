"""Loaded into the project's pytest, from a copy in a temporary folder: picks the tests and reports on them.

It runs on the project's Python, which may be old, so it imports nothing of ours.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from json import dumps, loads
from os import write
from typing import Any

from pluggy import HookimplMarker

hookimpl = HookimplMarker("pytest")
_FOLDER = os.path.dirname(__file__)
_events = -1
_uncollected: set[str] = set()
_failures: list[str] = []
_added: dict[str, set[str]] = {}  # to `sys.path`, by each test file as it was imported


def pytest_configure() -> None:
    """Opened now, since tests may replace the file system. Under xdist each process has its own."""
    global _events
    _events = os.open(f"{_FOLDER}/{os.getpid()}.events", os.O_WRONLY | os.O_CREAT | os.O_APPEND)


def _tell(*event: object) -> None:
    write(_events, (dumps(event) + "\n").encode())


def _file(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def _names(item: Any) -> list[str]:
    """Each node id that selects the test, with the file's whole path."""
    import pytest

    names: list[str] = []
    for node in item.listchain():
        if isinstance(node, pytest.File):
            names = [_file(node)]
        elif names:
            names.append(f"{names[-1]}::{node.name}")
    if names and "[" in item.name:
        names.append(f"{names[-2]}::{item.name.partition('[')[0]}")
    return names


def _has_coverage_threshold(config: Any) -> bool:
    """Many tests together may reach a threshold that no command reaches alone."""
    coverage = config.pluginmanager.get_plugin("_cov")
    return bool(coverage and coverage.options.cov_fail_under and not coverage.options.no_cov)


def _new_on_path(before: list[str]) -> set[str]:
    """Without what installed libraries add for their own use."""
    if sys.path == before:
        return set()
    new = set(map(os.path.abspath, sys.path)) - set(map(os.path.abspath, before))
    return {folder for folder in new if "-packages" not in folder}


def _added_by_pytest(module: Any) -> list[str]:
    folder = os.path.dirname(_file(module))
    while os.path.isfile(f"{folder}/__init__.py") and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return [] if module.config.getoption("importmode", None) == "importlib" else [folder]


@hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    """Each file starts without the last one's additions to the path, so that its own can be seen."""
    import pytest

    file = _file(collector)
    if not isinstance(collector, pytest.Module) or file in _added or file.endswith("/__init__.py"):
        yield
        return
    if _added and (last := list(_added.values())[-1]):
        sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) not in last]
    before = [*sys.path, *_added_by_pytest(collector)]
    yield
    _added[file] = _new_on_path(before)
    _tell("path", file, list(_added[file]))


@hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    before = list(sys.path)
    yield
    if new := _new_on_path(before):
        _tell("path", _file(item), list(new))


@hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> Generator[None, Any, None]:
    yield
    with open(f"{_FOLDER}/wanted.json", encoding="utf-8") as file:
        wanted = loads(file.read())
    selected: dict[str, list[int]] = {}
    # What one file imported through its own path stays loaded, so another could pass by it.
    paths_differ = len(set(map(frozenset, _added.values()))) > 1
    for index, item in enumerate([] if paths_differ or _has_coverage_threshold(config) else items):
        if item.nodeid.partition("::")[0] not in _uncollected:
            for name in _names(item):
                selected.setdefault(name, []).append(index)
    chosen = {
        number: list(dict.fromkeys(index for target in targets for index in selected[target]))
        for number, targets in enumerate(wanted)
        if all(target in selected for target in targets)
    }
    for number, indexes in chosen.items():
        _tell("chosen", number, [items[index].nodeid for index in indexes])
    # Last command first: a test that leans on one above it then fails here, and is tried alone.
    items[:] = [items[index] for indexes in sorted(chosen.values(), reverse=True) for index in indexes]


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        _failures.append(report.nodeid)
        _uncollected.add(report.nodeid.partition("::")[0])


def pytest_runtest_logstart(nodeid: str) -> None:
    _tell("began", nodeid)


def pytest_runtest_logreport(report: Any) -> None:
    expected_to_fail = hasattr(report, "wasxfail")
    if report.failed and not expected_to_fail:
        _failures.append(report.nodeid)
    outcome = "skipped" if expected_to_fail and not report.failed else report.outcome
    _tell("phase", report.nodeid, report.when, outcome, report.duration)


@hookimpl(hookwrapper=True)
def pytest_runtestloop(session: Any) -> Generator[None, Any, None]:
    """Failures that the report holds are taken out of the exit code, so that they hide no other cause."""
    yield
    session.testsfailed = max(0, session.testsfailed - len(_failures))
    _tell("ended")
