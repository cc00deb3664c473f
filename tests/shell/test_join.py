import subprocess

import pytest

from featledger.curate.merge import merged_wording
from featledger.shell.join import join_commands
from featledger.shell.strict import strict
from support import feature


def test_the_text_that_is_hashed_stays_as_it_is():
    assert join_commands(["a # b"]) == "a # b"
    assert join_commands(["a", "cd b", "c; d", "e # f"]) == "a && (cd b) && (c; d) && (\ne # f\n)"


@pytest.mark.parametrize(("last", "status"), [("test -d .git", 0), ("test -d gone", 1)])
def test_merged_items_keep_their_commands_apart(repo, last, status):
    commands = {"A": "test -d . # quick", "B": "cd .git && test -f HEAD", "C": last}
    repo.begin(*(feature(id, command=command) for id, command in commands.items()))
    command = merged_wording(repo.snapshot().entries).tidied().command
    assert subprocess.run(["bash", "-c", strict(command)], cwd=repo.root).returncode == status
