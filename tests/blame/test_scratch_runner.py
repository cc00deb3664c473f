from threading import Event

from featledger.git.repository import find_repository
from featledger.git.scratch.runner import scratch_runner
from featledger.testsuites.check import run_check


def test_any_command_runs_at_any_commit_and_leaves_the_users_tree_alone(repo):
    repo.write("word", "old")
    old = repo.commit()
    repo.write("word", "new")
    new = repo.commit()
    repo.write("word", "uncommitted")
    with scratch_runner(find_repository(repo.root)) as scratch:

        def word_at(*where):
            scratch.check_out(*where)
            return scratch.run(run_check, f"cat {repo.root}/word && rm word", timeout=60, cancel=Event())[
                0
            ].text

        assert [word_at(old), word_at(new), word_at(old, ["word"])] == ["old", "new", "uncommitted"]
    assert (repo.root / "word").read_text() == "uncommitted"
    assert not scratch.root.exists()
