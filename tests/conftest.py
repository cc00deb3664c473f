import gc
import io
import os
import shlex
import shutil
import tempfile
import time
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from featledger.model import secrets
from featledger.model.agent_detection import AGENT_VARIABLES
from featledger_cli.main import main
from support import Done, Repo, sized

settings.register_profile(
    "seeded",
    max_examples=sized(40, 100),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# At the default, the search for garbage takes a seventh of the collection's time, and slows the tests too.
gc.set_threshold(10_000)

RAM_DISK = "/dev/shm"


def pytest_configure(config):
    config.addinivalue_line("markers", "sized: takes a count from `support.sized`; `make stress` runs it")
    config.addinivalue_line("markers", "slow: takes seconds; `make slow` runs it, and `make check` does not")
    config.addinivalue_line("markers", "controls: its passes are also tried without the feature")
    # The other thread is xdist's, and waits on a pipe that no child of ours touches.
    config.addinivalue_line("filterwarnings", "ignore:This process .* is multi-threaded:DeprecationWarning")
    # On a real disk the tests spend much of their time waiting for it.
    if _can_hold_the_tests(RAM_DISK):
        tempfile.tempdir = os.environ.setdefault("TMPDIR", RAM_DISK)


def _can_hold_the_tests(folder):
    """macOS has no RAM disk, and a container's is often tiny and runs no scripts."""
    return (
        os.access(folder, os.W_OK)
        and shutil.disk_usage(folder).free > 2**30
        and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    )


def pytest_collection_finish():
    """What is loaded by now stays. Walking it slows each collection, and makes each fork copy it."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def clean_environment(tmp_path_factory):
    """No agent marks, no git settings of the machine, and a throw-away home for our state."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [*AGENT_VARIABLES, "NO_COLOR", "FORCE_COLOR", *filter(_is_git_variable, os.environ)]:
            patch.delenv(name, raising=False)
        for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL"):  # our own make's, which a project's would obey
            patch.delenv(name, raising=False)
        for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for name, value in {"COUNT": "1", "KEY_0": "maintenance.auto", "VALUE_0": "false"}.items():
            patch.setenv(f"GIT_CONFIG_{name}", value)  # one process less for each commit
        # Otherwise each child compiles featledger afresh, and each inner pytest loads our own plugins.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture(autouse=True)
def no_control_of_strength(request):
    """Most tests verify with a trivial command, which would be hollow and would cost a checkout each time."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("controls"):
            for control in ("with_strength", "with_leftovers"):
                patch.setattr(
                    f"featledger.controls.grounds.{control}",
                    lambda scratch, trials, force: [trial.grounds for trial in trials],
                )
        yield


@pytest.fixture(autouse=True)
def no_earlier_projects():
    """Masking rereads the `.env` files of every project that its process has opened."""
    secrets._folders = {}


def _is_git_variable(name):
    return name.startswith("GIT_")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")


@pytest.fixture
def hang(tmp_path_factory, monkeypatch):
    """A shell command that never ends. While it runs, this process's clock races past any time limit.

    So a test of a timeout keeps a long limit, and what must finish first can do so on a busy machine.
    """
    pid_file = tmp_path_factory.mktemp("hang") / "pid"
    real, skipped = time.monotonic, 0

    def monotonic():
        nonlocal skipped
        with suppress(OSError, ValueError):
            os.kill(int(pid_file.read_text()), 0)
            skipped += 3600
        return real() + skipped

    monkeypatch.setattr(time, "monotonic", monotonic)
    return "sh -c " + shlex.quote(f"echo $$ > {shlex.quote(str(pid_file))}; exec sleep 600")


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def cli(repo, monkeypatch, capsys):
    """Run the command line in this process, in the repository. With `typed`, a person is at the terminal."""
    monkeypatch.chdir(repo.root)

    def run(*args, typed=None):
        with monkeypatch.context() as patch:
            if typed is not None:
                patch.setattr("sys.stdin", Keyboard(typed))
                patch.setattr("sys.stderr.isatty", lambda: True)
            code = main(args)
        return Done(code, *capsys.readouterr())

    return run
