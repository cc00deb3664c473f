"""A job that the first release's own code was running when it was killed goes on under today's."""

import subprocess
from pathlib import Path

import pytest

from office import item, office_of

RELEASE = "492026f"


@pytest.fixture(scope="module")
def old_code(tmp_path_factory):
    """The variables under which Python runs the release."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", RELEASE, "core", "tui"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return {"PYTHONPATH": f"{folder / 'core'}:{folder / 'tui'}"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [([], []), (["--worktree"], []), (["--worktree"], ["--workers", "2"])],
    ids=["in the tree", "in a worktree", "with more workers"],
)
def test_a_job_killed_in_a_turn_resumes_with_its_work(repo, old_code, before, after):
    assert "--workers" not in repo.cli("run", "--help", env=old_code).stdout
    repo.write_ledger(*map(item, "ABCD"))
    repo.commit("Plan")
    with office_of(repo) as office:
        script = 'if [ $ID$TRY = B1 ]; then echo half > half.txt; touch "$DESK/hanging"; sleep 600; fi; build'
        old = office.start(*before, *office.agent(script), env=old_code)
        office.wait_for((office.desk / "hanging").exists)
        old.kill()
        office.wait_for(lambda: not office.processes)
        assert office.ask("job")["state"] == "interrupted"

        office.finish(office.start(*after))
        job = office.ask("job")
        assert (job["number"], job["state"]) == (1, "finished")
        assert job["branch"] == ("featledger/job-1" if before else "main")
        assert sorted(office.turns) == list("ABBCD")
        assert office.landings(job["branch"]) == dict.fromkeys("ABCD", 1)
        assert office.passing_at(job["branch"]) == list("ABCD")
        assert repo.git("show", f"{job['branch']}:half.txt") == "half"
        assert (office.red_commits(job["branch"]), office.changes) == ([], {})
        office.wait_for(lambda: not office.processes)
