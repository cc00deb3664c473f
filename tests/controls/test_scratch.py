"""What controls cost, and what they leave behind."""

import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from threading import Event

import pytest

from featledger.controls.other_code import Check
from featledger.controls.scratch import Scratch
from featledger.gate import checks, gathering
from featledger.gate.verification import verify, verify_all
from featledger.git.scratch import kept, mirror
from support import feature

LIBRARY = "node_modules/lib/index.js"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache/featledger/libraries"


@pytest.fixture
def project(repo):
    repo.write(".gitignore", "node_modules\n")
    repo.write(LIBRARY, "mine")
    repo.write("node_modules/lib/other.js", "other")
    repo.write("packages/cart/word", "cart")
    (repo.root / "node_modules/lib/cart").symlink_to("../../packages/cart")
    return repo.begin(feature("A", "passing", "grep -q cart packages/cart/word"))


@contextmanager
def scratch_of(repo, cancel=None, on_start=lambda *_: None):
    config = repo.snapshot().config
    with closing(Scratch(repo.open(), config, cancel or Event(), on_start, lambda _: None)) as scratch:
        yield scratch


def printed(scratch, command, **files):
    check, code = Check("A", command, 60), scratch.todays_code()._replace(files=tuple(files.items()))
    result = scratch.run_each([check], code)[check]
    return result and result.outcome.text.strip()


def once(repo, command):
    with scratch_of(repo) as scratch:
        return printed(scratch, command)


def test_a_later_checkout_copies_only_what_changed_on_either_side(repo, project, monkeypatch):
    copied, copy = [], shutil.copyfile

    def counted(path, *rest, **options):
        copied.extend([os.path.basename(path)] * ("node_modules" in str(path)))
        return copy(path, *rest, **options)

    monkeypatch.setattr(mirror.shutil, "copyfile", counted)
    assert once(repo, f"cat {LIBRARY}") == "mine"
    # The same size and the same time, as a package manager would leave them.
    spoil = f"cp -p {LIBRARY} was; printf evil > {LIBRARY}; touch -r was {LIBRARY} node_modules/lib/new"
    assert once(repo, f"{spoil}; cat node_modules/lib/cart/word") == "cart"
    assert sorted(copied) == ["index.js", "other.js"]
    assert once(repo, f"cat {LIBRARY}; ls -1 node_modules/lib/").split() == [
        "minecart",
        "index.js",
        "other.js",
    ]
    was = (repo.root / LIBRARY).stat()
    os.utime(repo.write(LIBRARY, "next"), ns=(was.st_atime_ns, was.st_mtime_ns))
    assert once(repo, f"cat {LIBRARY}") == "next"
    assert copied[2:] == ["index.js", "index.js"]


def test_checkouts_at_the_same_time_share_no_library(repo, project):
    with scratch_of(repo) as one:
        printed(one, f"printf one > {LIBRARY}")
        assert once(repo, f"cat {LIBRARY}") == "mine"
        assert printed(one, f"cat {LIBRARY}") == "one"


def test_the_cache_is_capped_and_may_be_unusable(repo, project, cache, monkeypatch):
    monkeypatch.setattr(kept, "MOST_BYTES_KEPT", 5)
    assert once(repo, f"cat {LIBRARY}") == "mine"
    cache.rmdir()
    cache.write_text("not a folder")
    assert once(repo, f"cat {LIBRARY}") == "mine"


def test_a_kill_leaves_the_users_files_alone_and_spoils_no_later_control(repo, project):
    script = (
        "import os, sys, pathlib, test_scratch as t, support\n"
        "repo = support.Repo(pathlib.Path(sys.argv[1]), init=False)\n"
        "t.once(repo, f'printf evil > {t.LIBRARY}; rm -r packages; kill -9 {os.getpid()}')"
    )
    before = repo.git("status", "--porcelain", "--ignored")
    path = os.pathsep.join([os.path.dirname(__file__), os.path.dirname(os.path.dirname(__file__))])
    killed = subprocess.run([sys.executable, "-c", script, repo.root], env=os.environ | {"PYTHONPATH": path})
    assert killed.returncode == -9
    assert repo.git("status", "--porcelain", "--ignored") == before
    assert (repo.root / LIBRARY).read_text() == once(repo, f"cat {LIBRARY}") == "mine"


def test_a_cancel_stops_the_copying(repo, project, cache, monkeypatch):
    cancel, copy = Event(), mirror.Mirror._copy_file
    monkeypatch.setattr(mirror.Mirror, "_copy_file", lambda *given: (copy(*given), cancel.set()))
    with scratch_of(repo, cancel) as scratch:
        assert printed(scratch, "echo ran") is None
    assert len(list(cache.glob("*/copies/node_modules/lib/*.js"))) == 1


def test_variants_of_one_size_never_meet_each_others_bytecode(repo, project):
    repo.write("shop.py", "N = 1")
    command = f"{sys.executable} -E -S -c 'import shop; print(shop.N)'"
    with scratch_of(repo) as scratch:
        found = [printed(scratch, command, **{"shop.py": b"N = %d" % n}) for n in (2, 3)]
        found.append(printed(scratch, command))
        repo.write("shop.py", "N = 4")
        assert [*found, printed(scratch, command)] == ["2", "3", "1", "4"]


def test_checks_on_the_same_code_run_merged_and_once(repo, project):
    repo.write("test_a.py", "import shop\ndef test_1(): assert shop.N\ndef test_2(): assert not shop.N\n")
    both = [Check(f"F{n}", f"{sys.executable} -m pytest -q test_a.py::test_{n}", 60) for n in (1, 2)]
    titles = []
    with scratch_of(repo, on_start=lambda title, _: titles.append(title)) as scratch:
        code = scratch.todays_code()._replace(files=(("shop.py", b"N = 0"),), label="without it")
        results = scratch.run_each(both, code)
        assert scratch.run_each(both, code._replace(label="again")) == results
    assert [results[check].judgement.verdict for check in both] == ["fail", "pass"]
    assert titles == ["F1, F2 without it"]


def test_a_pass_whose_files_are_edited_during_its_controls_does_not_count(repo, project, monkeypatch):
    def weigh(scratch, trials, force, written):
        printed(scratch, "true")
        repo.write("packages/cart/word", "edited")
        return [trial.grounds for trial in trials]

    monkeypatch.setattr(checks, "weigh", weigh)
    assert verify(project, "A").results[0].verdict == "inconclusive"


def test_passes_that_run_one_by_one_gather_after_a_slow_setup(repo, monkeypatch):
    repo.write(".featledger.toml", 'setup = "true"\n')
    project = repo.begin(*(feature(id, "passing", f"test {id} != C") for id in "ABCD"))
    together = []

    def weigh(scratch, trials, force, written):
        together.append("".join(trial.entry.id for trial in trials))
        scratch.seconds_preparing += 1000
        return [trial.grounds for trial in trials]

    monkeypatch.setattr(checks, "weigh", weigh)
    monkeypatch.setattr(gathering, "_MOST_SECONDS", 1000)
    assert [each.verdict for each in verify_all(project).results] == ["pass", "pass", "fail", "pass"]
    assert together == ["A", "C", "BD"]
