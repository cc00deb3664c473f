"""A pytest plugin that runs many commands from one start, each in a forked process of its own.

It forks twice. The first fork comes before anything of the project is imported, once for each test file. The
second comes when that file is collected, once for each command. Where loading the file did something that a
fork would share or lose, each command gets a first fork instead, and loads the project for itself. Where
pytest's session starts without any of the project's code, the files of a folder share that start too.

It is copied to a temporary folder and runs on the project's Python, which may be old, so it imports nothing
of ours. It marks in the output where each command's part begins and ends, and moves its reports and
artifacts to a folder of their own. It keeps no time limits.
"""

from __future__ import annotations

import atexit
import ctypes
import dataclasses
import gc
import json
import mmap
import os
import random
import shutil
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import pytest

_SHARED_LOAD = "featledger-shared-load"
_LIBC = ctypes.CDLL(None)
_PR_SET_CHILD_SUBREAPER = 36
_CHILDREN = "/proc/thread-self/children"
_LISTS_CHILDREN = os.path.exists(_CHILDREN)  # not every kernel does
_RESTART = 128  # an exit code: the supervisor is to end all that runs, and the rest get a new start
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# Python's audit events for what changes something outside the process.
_EFFECTS = (
    *("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink", "os.chmod"),
    *("os.system", "os.fork", "os.posix_spawn", "subprocess.", "shutil.", "tempfile.", "sqlite3.connect"),
    *("socket.connect", "socket.sendto", "mmap."),
)
# They see all of a file's tests, or the arguments, before the second fork.
_EARLY_HOOKS = ("pytest_collection", "pytest_itemcollected", "pytest_generate_tests")

_FOLDER = os.path.dirname(__file__)
_REPORTS = os.path.dirname(_FOLDER)  # where the report plugin writes
_ARTIFACTS = os.environ["FEATLEDGER_ARTIFACTS"]  # one path for all, since a test file may read it as it loads
with open(f"{_FOLDER}/plan.json", encoding="utf-8") as _file:
    _PLAN = json.load(_file)
_TARGETS: list[list[str]] = _PLAN["targets"]  # of each command. pytest is started with the first one's
_LOADED, _BEGUN = 1, 2
_STATE = mmap.mmap(-1, len(_TARGETS))  # a byte for each command, shared by all the processes
_OUTPUT = os.dup(1)  # pytest's capture will replace descriptor 1


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Generator[None, Any, None]:
    if not _may_fork(early_config):
        os._exit(0)
    numbers, shared = _fork_for_folders()
    targets = [_file_of(numbers[0])] if shared else _TARGETS[numbers[0]]
    args[-len(_TARGETS[0]) :] = targets
    _set_targets(early_config, targets, replaced=len(_TARGETS[0]))
    if shared:
        early_config.pluginmanager.register(SharedLoad(numbers), _SHARED_LOAD)
    yield


@pytest.hookimpl(trylast=True, hookwrapper=True, specname="pytest_load_initial_conftests")
def pytest_watch_loading(early_config: Any) -> Generator[None, Any, None]:
    """Runs inside pytest's own wrappers, so that its capture files are not held against the project."""
    if load := early_config.pluginmanager.get_plugin(_SHARED_LOAD):
        load.watch()
    yield


def _may_fork(config: Any) -> bool:
    """Whether this process is as each command's would be here, and holds nothing of the project."""
    root, installed = os.path.join(config.rootpath, ""), (sys.prefix, sys.base_prefix)
    modules = [module for name, module in sys.modules.items() if name != "__main__"]
    files = [str(getattr(module, "__dict__", {}).get("__file__")) for module in modules]
    return (
        not getattr(config.known_args_namespace, "numprocesses", None)  # xdist starts its own processes
        and not getattr(config.known_args_namespace, "tx", None)
        and not any(file.startswith(root) and not file.startswith(installed) for file in files)
        and not _has_threads()
    )


def _fork_for_folders() -> tuple[list[int], bool]:
    """Returns only in a child: the commands that it is for, and whether it loads for several."""
    single = [number for number, targets in enumerate(_TARGETS) if len(targets) == 1]
    for numbers in _grouped(single, lambda number: os.path.dirname(_file_of(number))):
        if len(numbers) > 1 and _fork_for_loading("start", numbers[0]):
            return numbers, True
        # The first file has had its turn, and so have the others if they could share its start.
        for left in _grouped(numbers, _file_of)[1:]:
            if len(left) > 1 and not _STATE[left[0]] and _fork_for_loading("start", left[0]):
                return left, True
    return [_fork_for_each([n for n in range(len(_TARGETS)) if _STATE[n] != _BEGUN], loaded=False)], False


def _file_of(number: int) -> str:
    return _TARGETS[number][0].partition("::")[0]


def _grouped(numbers: list[int], key: Callable[[int], str]) -> list[list[int]]:
    groups: dict[str, list[int]] = {}
    for number in numbers:
        groups.setdefault(key(number), []).append(number)
    return list(groups.values())


def _fork_for_loading(event: str, number: int) -> bool:
    """True in the child. The parent returns when the child has ended."""
    _mark(event, number)
    if not (child := _fork()):
        return True
    if _wait(child) >= _RESTART or _has_children():
        os._exit(_RESTART)
    _renew_artifacts(os.path.join(_FOLDER, f"loaded-{os.urandom(8).hex()}"))
    return False


class SharedLoad:
    """The plugin of a process that loads one test file for several commands."""

    def __init__(self, numbers: list[int]) -> None:
        self._numbers = numbers
        self._watching, self._safe = False, True

    def watch(self) -> None:
        self._watching, self._files, self._random = True, _open_files(), random.getstate()
        sys.addaudithook(self._audit)

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if self._watching and (details[2] & _WRITING if event == "open" else event.startswith(_EFFECTS)):
            path = details[0] if details else None
            harmless = isinstance(path, int) or "__pycache__" in str(path) or _is_ours(str(path))
            self._safe &= harmless and not event.startswith("mmap.")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: Any) -> Generator[None, Any, None]:
        config, files = session.config, _grouped(self._numbers, _file_of)
        self._numbers, self._watching = files[0], False
        untouched = not config.pluginmanager._conftest_plugins and _may_fork(config)
        if len(files) > 1 and untouched and self._may_share(config, []):
            self._numbers = self._fork_for_files(config, files)
        self._watching = True
        yield

    def _fork_for_files(self, config: Any, files: list[list[int]]) -> list[int]:
        """Returns only in a child: the commands of its file."""
        state = random.getstate()
        for numbers in files:
            _STATE[numbers[0]] = _LOADED
            if _fork_for_loading("load", numbers[0]):
                self._restore_seed(state)
                config.args = config.option.file_or_dir = [_file_of(numbers[0])]
                _set_targets(config, config.args, replaced=1)
                return numbers
        os._exit(0)

    def _restore_seed(self, state: tuple[Any, ...]) -> None:
        """A fork seeds `random` anew, which would undo a seed that was set while loading."""
        if state != self._random:
            random.setstate(state)
        else:
            self._random = random.getstate()

    def pytest_collectreport(self, report: Any) -> None:
        self._safe &= report.passed

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> Generator[None, Any, None]:
        self._watching = False
        # With no tests, pytest still ends as usual, and so cleans up after the project.
        items[:] = self._fork_for_commands(config, items) if self._may_share(config, items) else []
        yield

    def _may_share(self, config: Any, items: list[Any]) -> bool:
        modules = [
            *config.pluginmanager._conftest_plugins,
            *{getattr(item, "module", None) for item in items},
        ]
        return (
            self._safe
            and not any(hasattr(module, hook) for module in modules for hook in _EARLY_HOOKS)
            and all(map(_is_ours, _open_files() - self._files))
            and not (_has_threads() or _has_children() or config.pluginmanager.has_plugin("_cov"))
        )

    def _fork_for_commands(self, config: Any, items: list[Any]) -> list[Any]:
        """Returns only in a child: its tests. A command that names none is left to load for itself."""
        by_name: dict[str, list[Any]] = {}
        for item in items:
            for name in _names(item):
                by_name.setdefault(name, []).append(item)
        state, plugins = random.getstate(), config.pluginmanager
        reporters = [each for each in plugins.get_plugins() if type(each).__module__ == "featledger_pytest"]
        if not config.getoption("newfirst", False):
            plugins.set_blocked("nfplugin")  # it would rewrite the list of all known tests for each command
        tests = {number: by_name.get(_TARGETS[number][0].partition("::")[2], []) for number in self._numbers}
        number = _fork_for_each([number for number in tests if tests[number]], loaded=True)
        self._restore_seed(state)
        _set_targets(config, _TARGETS[number], replaced=1)
        config.args = config.option.file_or_dir = _TARGETS[number]
        _restart_terminal(config, len(own := tests[number]))
        for reporter in reporters:
            reporter.pytest_sessionstart(own[0].session)  # a new report, with these arguments
        return own


def _names(item: Any) -> set[str]:
    """Each name that selects the test when it follows its file's `::`. The empty one is the whole file's."""
    path: list[str] = []
    for node in item.listchain():
        path = [] if isinstance(node, pytest.File) else [*path, node.name]
    names = {"::".join(path[:end]) for end in range(len(path) + 1)}
    return names | {"::".join([*path[:-1], item.name.partition("[")[0]])}


def _set_targets(config: Any, targets: list[str], replaced: int) -> None:
    sys.argv[-replaced:] = config.known_args_namespace.file_or_dir = targets
    given = config.invocation_params
    config.invocation_params = dataclasses.replace(given, args=(*given.args[:-replaced], *targets))


def _restart_terminal(config: Any, tests: int) -> None:
    """Has pytest print this command's count and time. The clock's name depends on pytest's version."""
    if terminal := config.pluginmanager.get_plugin("terminalreporter"):
        terminal._numcollected, terminal._sessionstarttime = tests, time.time()
        if hasattr(terminal, "_session_start"):
            terminal._session_start = type(terminal._session_start)()


def _fork_for_each(numbers: list[int], loaded: bool) -> int:
    """Returns only in a child: its command. Each is forked early, and waits for the one before."""
    running = None
    for number in numbers:
        if running and not _LISTS_CHILDREN:
            _end_command(*running)
            running = None
        waiting, release = os.pipe()
        if not (child := _fork()):
            os.close(release)
            if not os.read(waiting, 1):  # the parent has ended
                os._exit(_RESTART)
            os.close(waiting)
            return number
        os.close(waiting)
        if running:
            _end_command(*running, waiting=child)
        _STATE[number], running = _BEGUN, (number, child, _reports())
        if not loaded:
            _mark("start", number)
        _mark("begin", number)
        os.write(release, b".")
        os.close(release)
    if running:
        _end_command(*running)
    os._exit(0)


def _end_command(number: int, child: int, earlier_reports: set[str], waiting: int | None = None) -> None:
    exit_code = _wait(child)
    os.mkdir(own := f"{_FOLDER}/{number}")
    for name in _reports() - earlier_reports:
        os.rename(f"{_REPORTS}/{name}", f"{own}/{name}")
    _renew_artifacts(f"{own}/artifacts")
    _mark("end", exit_code)
    if _has_children(besides=waiting):
        os._exit(_RESTART)


def _renew_artifacts(moved: str) -> None:
    """Moves away what was left, so that the next command finds the folder empty."""
    with suppress(OSError):
        os.rename(_ARTIFACTS, moved)
    shutil.rmtree(_ARTIFACTS, ignore_errors=True)
    os.makedirs(_ARTIFACTS, exist_ok=True)


def _reports() -> set[str]:
    return {name for name in os.listdir(_REPORTS) if name.endswith(".jsonl")}


def _fork() -> int:
    if _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):  # so that what a command leaves running is seen
        os._exit(_RESTART)
    sys.stdout.flush()
    gc.freeze()  # or the child's collector would copy every page
    return os.fork()


def _wait(child: int) -> int:
    """The child's exit code, as a shell gives it."""
    while (ended := os.wait())[0] != child:
        pass
    return 128 + os.WTERMSIG(ended[1]) if os.WIFSIGNALED(ended[1]) else os.WEXITSTATUS(ended[1])


def _has_children(besides: int | None = None) -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    if besides is None:
        return True
    with open(_CHILDREN, "rb") as file:
        return any(int(child) != besides for child in file.read().split())


def _has_threads() -> bool:
    return len(os.listdir("/proc/self/task")) > 1


def _is_ours(path: str) -> bool:
    return path.startswith((os.devnull, "/dev/urandom", _REPORTS))


def _open_files() -> set[str]:
    files = set()
    for descriptor in os.listdir("/proc/self/fd"):
        with suppress(OSError):  # the listing's own is closed by now
            files.add(os.readlink(f"/proc/self/fd/{descriptor}"))
    return files


def _mark(event: str, value: int) -> None:
    """Writes an escape sequence, which the log of the whole run does not show."""
    os.write(_OUTPUT, f"\x1b]{_PLAN['mark']} {event} {value}\x07".encode())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    """Ends the process as Python would, but frees no objects, which takes longer than most tests."""
    outcome = yield
    if outcome.excinfo is None:
        config._ensure_unconfigure()
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(outcome.get_result()))
