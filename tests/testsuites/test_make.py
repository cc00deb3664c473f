"""A folder that is named like a target does not keep make from running it."""

import pytest

from featledger.gate.verification import verify
from support import feature

MAKEFILE = """\
ci: lint test
outer:
\t$(MAKE) ci
lint:
\techo linted
test:
\tgrep -q good app.txt
"""


@pytest.mark.parametrize("command", ["make ci", "make outer"])
def test_a_prerequisite_runs_though_a_folder_has_its_name(repo, command):
    repo.write("Makefile", MAKEFILE)
    repo.write("test/keep", "")
    repo.write("app.txt", "bad")
    (result,) = verify(repo.begin(feature("A", command=command)), "A").results
    assert result.verdict == "fail"
