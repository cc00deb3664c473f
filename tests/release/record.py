"""Records what a release stores and offers, in a new folder that the tests beside this file then check.

From the repository's root, with the release installed in a virtual environment of its own:

    PYTHONPATH=tests .venv/bin/python -m release.record PATH/TO/.venv/bin NAME

A release's folder is never recorded again: it stands for what its users have.
"""

import os
import sys
import tempfile
from pathlib import Path

from release import archive, stories
from support import Repo


def record(programs, folder):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(home), GIT_CONFIG_NOSYSTEM="1", LANG="C.UTF-8")
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        for story in stories.STORIES:
            repo = Repo(home / story.__name__ / "shop")
            os.environ["XDG_STATE_HOME"] = str(repo.root.parent / "state")
            story(repo)
            verbs = ("job", "list", "log", "insight") if story is stories.worked else ("job",)
            answers = {verb: stories.featledger(repo, verb) for verb in verbs}
            archive.pack(repo.root, folder / story.__name__, answers)


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute(), Path(__file__).with_name("recorded") / sys.argv[2])
