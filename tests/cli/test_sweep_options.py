"""`verify --all` with shards and a JUnit report, and when it ends on an error."""

import json
from xml.etree import ElementTree

import pytest

from support import LEDGER, feature


def test_a_junit_report_is_valid_whatever_the_text_and_leaves_proofs_fresh(repo, cli):
    noisy = r"printf '<a> ]]> \001 \357\277\277 \377 \033[31mred\n'; test -f no"
    repo.begin(
        feature("A", "passing", "test -d .", description='Saves "<b>" & \x02 \uffff'),
        feature("B", "passing", noisy),
        feature("C", "passing"),
    )
    for _ in range(2):
        assert cli("verify", "--all", "--force", "--junit", "out/sweep.xml").code == 1
        assert repo.snapshot().find("A").proof == "verified"
    suite = ElementTree.parse(repo.root / "out/sweep.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["3", "1", "0", "1"]
    assert suite[0].get("name").startswith('A Saves "<b>" &')
    assert "<a> ]]>" in suite[1].find("failure").text


@pytest.mark.parametrize(
    "words",
    [["--shard", "0/2"], ["--shard", "3/2"], ["--jobs", "0"], ["--junit", LEDGER], ["--junit", ".git"]],
)
def test_bad_options_are_refused_before_anything_runs(repo, words, cli):
    repo.begin(feature("A", "passing", "test -d ."))
    assert cli("verify", "--all", *words).code == 4
    assert repo.snapshot().latest_run is None


def test_an_empty_shard_is_no_failure(repo, cli):
    repo.begin(feature("A", "passing", "test -f no"))
    assert [cli("verify", "--all", "--shard", f"{n}/2").code for n in (1, 2)] == [1, 0]


def test_results_settled_before_an_error_are_still_reported(repo, cli):
    repo.begin(feature("A", "passing", "test -d ."), feature("B", "passing", f"rm {LEDGER} && test -d ."))
    done = cli("verify", "--all", "--json", "--junit", "junit.xml")
    answer = json.loads(done.out)
    assert (done.code, [result["id"] for result in answer["results"]]) == (4, ["A"])
    assert LEDGER in answer["error"]["message"]
    assert ElementTree.parse(repo.root / "junit.xml").getroot().get("errors") == "1"
