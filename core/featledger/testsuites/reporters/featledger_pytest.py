"""The pytest plugin. Under xdist only the controller reports, since it hears of every test."""

from __future__ import annotations

import os
from typing import Any


def attach(config_module: Any, reports: Any) -> None:
    manager = config_module.PytestPluginManager
    create = manager.__init__

    def create_with_plugin(self: Any) -> None:
        create(self)
        if reports.is_wanted():
            self.register(Plugin(reports))

    manager.__init__ = create_with_plugin


class Plugin:
    def __init__(self, reports: Any) -> None:
        self._reports = reports
        self._report: Any = None
        self._files: dict[str, str] = {}
        self._phases: dict[str, list[Any]] = {}
        self._retried: dict[str, str] = {}
        self._ended: set[str] = set()

    def pytest_sessionstart(self, session: Any) -> None:
        config, arguments = session.config, [str(argument) for argument in session.config.args]
        for flag, option in (("-k", "keyword"), ("-m", "markexpr")):
            arguments += [flag, config.getoption(option)] if config.getoption(option, None) else []
        for flag, option in (("--deselect", "deselect"), ("--lf", "lf"), ("--collect-only", "collectonly")):
            arguments += [flag] if config.getoption(option, None) else []
        self._root = str(config.rootdir)
        self._report = self._reports.Report("pytest", arguments)

    def pytest_itemcollected(self, item: Any) -> None:
        self._files[item.nodeid] = str(getattr(item, "path", None) or item.fspath)

    def pytest_collection_finish(self, session: Any) -> None:
        if os.environ.get("FEATLEDGER_LIST") and session.config.getoption("collectonly", None):
            for item in session.items:
                self._add(item, "skipped")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
            self._add(report, "error", errors[-1] if errors else report.longreprtext)
        elif report.skipped:
            self._add(report, "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self._retried[report.nodeid] = _message(report)
            self._phases.pop(report.nodeid, None)
            return
        self._phases.setdefault(report.nodeid, []).append(report)
        if report.when == "teardown":
            self._end(report.nodeid)

    def pytest_sessionfinish(self, session: Any) -> None:
        for nodeid in list(self._phases):
            self._end(nodeid)
        cut_short = self._ended and any(
            item.nodeid not in self._ended for item in getattr(session, "items", ())
        )
        self._report.close(complete=not cut_short)

    def _end(self, nodeid: str) -> None:
        phases = self._phases.pop(nodeid)
        called = [phase for phase in phases if phase.when == "call" and phase.passed]
        if failed := [phase for phase in phases if phase.failed]:
            self._add(failed[0], "failed", _message(failed[0]))
        elif called and not hasattr(called[-1], "wasxfail"):
            self._add(called[-1], "flaky" if nodeid in self._retried else "passed", self._retried.get(nodeid))
        elif called or any(phase.skipped for phase in phases):
            self._add(phases[0], "skipped")
        else:
            return
        self._ended.add(nodeid)

    def _add(self, report: Any, status: str, message: str | None = None) -> None:
        path, _, name = report.nodeid.partition("::")
        file = self._files.get(report.nodeid) or os.path.join(self._root, path)
        self._report.add(name, file, status, message or "", " ".join(getattr(report, "keywords", ())))


def _message(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else getattr(report.longrepr, "errorstring", report.longrepr))
