"""What checks leave in FEATLEDGER_ARTIFACTS, and the pictures of people."""

import os
import sys
from pathlib import Path

import pytest

from featledger.gate.attestation import attest
from featledger.gate.transitions import claim
from featledger.gate.verification import verify, verify_all
from featledger.model.errors import Refused
from featledger.model.runs import MERGED_RUN
from featledger.proving.prove import prove
from featledger.proving.record import take
from featledger.snapshot.build import runs_of
from featledger.snapshot.evidence import galleries, pictures_of
from featledger.store import artifacts
from support import feature
from sweeping import PYTEST

LEAVES = 'test -z "$(ls -A "$FEATLEDGER_ARTIFACTS")" && cp state "$FEATLEDGER_ARTIFACTS/1 Save.png"'
CHECK = f"{LEAVES} && grep -q good state"


def shown(repo, id="A"):
    entry = repo.snapshot().find(id)
    found = galleries(entry, runs_of(repo.open(), entry.key))
    return {each.title: [picture.path.read_text() for picture in each.pictures] for each in found}


def kept(project):
    return sorted(path for path in (project.store.folder / "artifacts").rglob("*") if path.is_file())


@pytest.mark.slow
def test_show_lists_the_failing_picture_and_the_last_good_one(repo, cli):
    repo.write("state", "good")
    project = repo.begin(feature("A", command=CHECK))
    verify(project, "A")
    assert shown(repo) == {"Last good": ["good"]}
    repo.write("state", "bad")
    verify(project, "A")
    assert shown(repo) == {"Failing": ["bad"], "Last good": ["good"]}
    paths = list(map(Path, cli("show", "A", "--json").json["screenshots"]))
    assert [(path.is_absolute(), path.read_text()) for path in paths] == [(True, "bad"), (True, "good")]
    assert not any(each.stat().st_mode & 0o077 for path in paths for each in (path, path.parent))
    assert len(kept(project)) == 3  # the pass, the failure and its retry, but nothing of the control
    repo.write("state", "good again")
    verify(project, "A")
    assert shown(repo) == {"Last good": ["good again"]}


@pytest.mark.controls
def test_prove_names_its_pictures_and_taking_the_pass_keeps_them(repo):
    repo.write("state", "bad")
    project = repo.begin(feature("A", command=CHECK))
    repo.write("state", "good")
    repo.edit("A", status="passing")
    [judged] = prove(project).items
    assert [(each.step, each.path.read_text()) for each in judged.pictures] == [("Save", "good")]
    take(project, [judged])
    assert pictures_of(repo.snapshot().find("A").last_run) == judged.pictures


def test_links_and_pipes_are_not_kept_and_an_empty_folder_costs_nothing(repo):
    repo.write("private/a.png", "secret")
    links = 'cd "$FEATLEDGER_ARTIFACTS" && ln -s "$OLDPWD/private" d && ln -s d/a.png b.png && mkfifo c.png'
    swap = 'rmdir "$FEATLEDGER_ARTIFACTS" && ln -s "$PWD/private" "$FEATLEDGER_ARTIFACTS"'
    project = repo.begin(feature("A", command=links), feature("B", command=swap))
    assert verify(project, "A").passed and verify(project, "B").passed
    assert not (project.store.folder / "artifacts").exists()
    assert (repo.root / "private/a.png").exists()


def test_the_cap_drops_the_oldest_but_spares_the_last_good_and_failing_pictures(repo, monkeypatch):
    monkeypatch.setattr(artifacts, "BYTES_KEPT", 150)
    monkeypatch.setattr(artifacts, "BYTES_PER_RUN", 110)
    trace = 'head -c 100 /dev/zero > "$FEATLEDGER_ARTIFACTS/trace.zip"'
    command = f"{LEAVES} && {trace} && grep -q good state"
    project = repo.begin(feature("A", command=command), feature("B", command=f"{command} || true"))
    for id, state in (("A", "bad 1"), ("A", "bad 2"), ("A", "good 1"), ("A", "good 2"), ("B", "good 3")):
        repo.write("state", state)
        verify(project, id)
    left = [path.read_text() if path.suffix == ".png" else "trace" for path in kept(project)]
    assert left == ["bad 2", "good 2", "good 3", "trace"]


def test_one_run_has_a_cap_in_which_pictures_come_first(tmp_path, monkeypatch):
    monkeypatch.setattr(artifacts, "BYTES_PER_RUN", 10)
    (left := tmp_path / "left").mkdir()
    for name, size in {"0.zip": 9, "10 Pay.PNG": 2, "2-Log in.png": 2, "huge.png": 11}.items():
        (left / name).write_text("x" * size)
    artifacts.keep_artifacts(left, tmp_path / "kept")
    assert [each.step for each in artifacts.pictures_in(tmp_path / "kept")] == ["Log in", "Pay"]
    assert len(os.listdir(tmp_path / "kept")) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each command runs alone")
@pytest.mark.parametrize("loading", ["", "(OUT / 'sub').mkdir()"])
@pytest.mark.slow
def test_each_command_of_a_forked_pytest_has_its_own_folder(repo, monkeypatch, loading):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    tests = f"""
import os, pathlib
OUT = pathlib.Path(os.environ["FEATLEDGER_ARTIFACTS"])
assert not os.listdir(OUT)
{loading}
def leave(name):
    assert os.listdir(OUT) == {["sub"] if loading else []}
    (OUT / (name + ".png")).write_text(name)
def test_a(): leave("a")
def test_b(): leave("b")
"""
    repo.write("test_it.py", tests)
    items = [feature(id.upper(), "passing", command=f"{PYTEST} test_it.py::test_{id}") for id in "ab"]
    project = repo.begin(*items)
    assert verify_all(project).passed
    assert runs_of(project, MERGED_RUN)[0].summary == "ran 2 of 2 commands"
    assert [shown(repo, id) for id in "AB"] == [{"Last good": ["a"]}, {"Last good": ["b"]}]


def test_the_pictures_of_a_claim_and_of_walk_throughs_outlive_their_files(repo, tmp_path):
    project = repo.begin(feature("A"))
    picture = tmp_path / "shot.png"
    picture.write_text("claimed")
    claim(project, "A", "Saw it", [picture])
    picture.write_text("works")
    assert shown(repo) == {"With the note": ["claimed"]}
    attest(project, repo.snapshot().find("A"), "Saw it", [picture])
    picture.write_text("broken")
    attest(project, repo.snapshot().find("A"), "No toast", [picture], works=False)
    picture.unlink()
    assert shown(repo) == {"Found broken": ["broken"], "Last attested": ["works"]}
    assert [each.step for each in pictures_of(repo.snapshot().find("A").last_run)] == ["shot"]


def test_a_refused_walk_through_leaves_no_copy(repo):
    picture = repo.write("shot.png", "x")
    project = repo.begin(feature("A"))
    walked = repo.snapshot().find("A")
    repo.edit("A", steps=["Do more"])
    with pytest.raises(Refused, match="reworded"):
        attest(project, walked, "Saw it", [picture])
    assert kept(project) == []
