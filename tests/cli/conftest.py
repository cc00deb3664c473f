import io

import pytest

from featledger_cli.main import main
from support import Done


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
