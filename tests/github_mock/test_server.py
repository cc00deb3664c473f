"""The mock notices what GitHub would not take or say."""

import subprocess

import pytest

from github_mock import model, programs

pytestmark = pytest.mark.skipif(not programs.TOOLS, reason="`make github` runs it")

COMMENTS = "repos/acme/shop/pulls/7/comments"


@pytest.mark.parametrize(
    ("words", "inline", "fault"),
    [
        ([f"{COMMENTS}?sort=size"], [], "sort"),
        (["repos/acme/shop/no-such-route"], [], "not found"),
        ([COMMENTS], [{"user": "ada", "path": "a", "body": 3}], "not of type 'string'"),
        (["graphql", "-f", "query={viewer{shoeSize}}"], [], "shoeSize"),
    ],
    ids=["request", "route", "response", "query"],
)
def test_a_departure_from_the_descriptions_fails_the_test(tmp_path, words, inline, fault):
    with pytest.raises(AssertionError, match=fault), programs.real_gh(tmp_path):
        with model.changing(tmp_path / "hub.json") as github:
            github.state["inline"] = inline
        subprocess.run([tmp_path / "bin" / "gh", "api", *words], capture_output=True)
