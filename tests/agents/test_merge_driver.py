import os
import re
import subprocess
import sysconfig

import pytest

from support import LEDGER, feature


@pytest.fixture
def branches(repo, cli, monkeypatch):
    """Installs the driver, and gives a function that commits two lists on two branches and merges them."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    repo.begin(feature("F1"))
    assert cli("init", "--yes").code == 0
    (repo.root / ".git/hooks/pre-commit").unlink()
    repo.commit()

    def merge(ours, theirs):
        repo.git("checkout", "-q", "-b", "side")
        repo.write_ledger(*theirs)
        repo.commit()
        repo.git("checkout", "-q", "main")
        repo.write_ledger(*ours)
        repo.commit()
        return subprocess.run(["git", "merge", "side"], cwd=repo.root, capture_output=True, text=True)

    return merge


def test_git_merges_two_additions_at_the_end(repo, branches):
    first = feature("F1", "passing")
    assert branches([feature("F1"), feature("F2")], [first, feature("F3")]).returncode == 0
    assert repo.items() == [first, feature("F2"), feature("F3")]


@pytest.mark.slow
def test_only_the_true_conflict_is_marked(repo, branches):
    done = branches([feature("F1", "blocked"), feature("F2")], [feature("F1", "passing"), feature("F3")])
    assert done.returncode == 1 and "F1: it is blocked here, and passing there" in done.stderr
    text = (repo.root / LEDGER).read_text()
    assert text.count("<<<<<<<") == 1
    repo.write(LEDGER, re.sub(r"<<<<<<< ours\n.*=======\n|>>>>>>> theirs\n", "", text, flags=re.S))
    assert repo.items() == [feature("F1", "passing"), feature("F2"), feature("F3")]


def test_their_comment_is_kept_or_is_a_conflict(repo, cli):
    base = '[\n{"title": "A", "passes": false},\n\n\n{"title": "B", "passes": false}\n]\n'
    repo.write("base", base)
    repo.write("theirs", base.replace("]", "// later\n]"))
    for passed, code in (("A", 0), ("B", 1)):
        ours = repo.write("ours", base.replace(f'{passed}", "passes": false', f'{passed}", "passes": true'))
        assert cli("merge", "base", "ours", "theirs").code == code
        assert "// later" in ours.read_text() and "true" in ours.read_text()


def test_a_broken_side_is_merged_by_lines_and_a_missing_one_refused(repo, cli):
    for name in ("base", "ours", "theirs"):
        repo.write(name, f"[{name}\n")
    assert cli("merge", "base", "ours", "gone").code == 4
    assert cli("merge", "base", "ours", "theirs", "--json").json["conflicts"][0]["id"] is None
    assert "[ours\n=======\n[theirs" in (repo.root / "ours").read_text()


def test_a_driver_of_the_projects_own_is_left_alone(repo, cli):
    repo.write(".gitattributes", "*.json merge=union\n")
    repo.begin(feature("F1"))
    cli("init", "--yes")
    assert repo.git("check-attr", "merge", LEDGER).endswith("union")


def test_the_plan_shows_no_remotes_address_and_uninstalling_restores_the_config(repo, cli):
    repo.begin(feature("F1"))
    repo.git("remote", "add", "origin", "https://made-up@example.invalid/shop")
    before = (repo.root / ".git/config").read_bytes()
    shown = cli("init", "--yes").out + cli("init", "--uninstall", "--yes").out
    assert '[merge "featledger"]' in shown and "made-up" not in shown
    assert (repo.root / ".git/config").read_bytes() == before
