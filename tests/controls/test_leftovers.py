"""A pass must not rest on a file that an earlier run left."""

from threading import Event

import pytest

from featledger.controls.leftovers import leftovers
from featledger.gate.jobs import sweep_accepted
from featledger.gate.listener import Listener
from featledger.gate.verification import verify
from support import feature

pytestmark = pytest.mark.controls
EXPORT = "mkdir -p dist; echo good > dist/out.csv\n"


class Starts(Listener):
    def __init__(self):
        self.ids = []

    def started(self, id, command):
        self.ids.append(id)


def begin(repo, command, config=""):
    repo.write(".gitignore", "dist/\n*.db\n.env\nnode_modules/\n.idea/\n__pycache__/\n")
    repo.write(".featledger.toml", config)
    repo.write("export.sh", EXPORT)
    return repo.begin(feature("A", command=command))


def result(project, **options):
    (found,) = verify(project, "A", **options).results
    return found


def test_output_of_an_earlier_run_does_not_pass_broken_code(repo):
    project, starts = begin(repo, "sh export.sh && grep -q good dist/out.csv"), Starts()
    assert result(project).passed
    assert result(project, listener=starts).passed and starts.ids == ["A"]
    repo.write("export.sh", "true\n")
    found = result(project)
    assert found.verdict == "empty" and "dist/out.csv" in found.summary
    assert repo.snapshot().find("A").proof != "verified"


@pytest.mark.slow
def test_a_build_counts_only_while_setup_makes_the_same(repo):
    project = begin(repo, "grep -q good dist/out.csv", 'setup = "sh export.sh"\n')
    repo.write("dist/out.csv", "good")
    assert result(project).passed
    repo.write("export.sh", EXPORT.replace("good", "bad"))
    assert result(project).verdict == "empty"


@pytest.mark.slow
def test_settings_and_libraries_belong_to_a_checkout_and_other_files_once_listed(repo):
    project = begin(repo, "cat export.sh .env node_modules/a/index.js seed.db")
    for name in (".env", "node_modules/a/index.js", "seed.db", "other.db", ".idea/x", "__pycache__/a.pyc"):
        repo.write(name, "A=1\n")
    assert leftovers(project, project.read_config()) == ("other.db", "seed.db")
    assert "such as seed.db." in result(project).summary
    repo.write(".worktreeinclude", "seed.db\n")
    assert result(project).verdict == "pass"


@pytest.mark.slow
def test_a_check_that_no_checkout_can_pass_keeps_its_verdict(repo):
    (repo.root.parent / "neighbour").write_text("")
    project = begin(repo, "cat export.sh ../neighbour")
    repo.write("other.db", "")
    assert result(project).verdict == "pass"


@pytest.mark.slow
@pytest.mark.parametrize(
    "config", ["", 'setup = "mkdir -p dist; echo > dist/out.csv"'], ids=["new", "changed"]
)
def test_a_file_that_another_check_has_just_made_passes_nothing(repo, config):
    repo.write(".gitignore", "dist/\n")
    repo.write(".featledger.toml", config)
    repo.write("export.sh", EXPORT)
    makes, reads = "sh export.sh && grep -q good dist/out.csv", "cat export.sh && grep -q good dist/out.csv"
    project = repo.begin(*(feature(id, "passing", each) for id, each in {"A": makes, "B": reads}.items()))
    sweep_accepted(project, repo.snapshot(), Event())
    assert [entry.last_run.verdict for entry in repo.snapshot().entries] == ["pass", "empty"]


@pytest.mark.slow
@pytest.mark.parametrize("size", [60_000_000, 2_000_000_000])
def test_a_large_ignored_folder_passes_nothing(repo, size):
    project = begin(repo, "cat export.sh && grep -q good dist/out.csv")
    repo.write("dist/out.csv", "good")
    with open(repo.root / "dist/large", "wb") as sparse:
        sparse.truncate(size)
    assert "such as dist." in result(project).summary
    repo.write(".worktreeinclude", "dist/\n")
    assert result(project).verdict == "pass"


@pytest.mark.parametrize("made_by_hand_first", [False, True])
def test_output_that_git_does_not_ignore_does_not_pass_broken_code(repo, made_by_hand_first):
    repo.write("export.sh", EXPORT)
    project = repo.begin(feature("A", command="sh export.sh && grep -q good dist/out.csv"))
    if made_by_hand_first:
        repo.write("dist/out.csv", "good\n")
    assert result(project).passed
    starts = Starts()
    assert result(project, listener=starts).passed and starts.ids == ["A"]
    repo.write("export.sh", "true\n")
    found = result(project)
    assert found.verdict == "empty" and "dist/out.csv" in found.summary
    repo.git("add", "dist")
    assert result(project).passed


def test_a_file_that_someone_writes_during_a_run_is_code(repo):
    class Agent(Listener):
        def started(self, id, command):
            if not (repo.root / "page.html").exists():
                repo.write("page.html", "good")

    project = begin(repo, "cat export.sh && grep -q good page.html")
    assert result(project, listener=Agent()).passed
    repo.write("export.sh", "true\n")
    assert result(project).passed
