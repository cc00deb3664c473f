"""A job commits no pass that a control holds back."""

import re
import subprocess
import sys

import pytest

from featledger.gate.review import accept
from featledger.gate.verification import verify
from featledger.jobs.control import has_succeeded
from featledger.jobs.pull_request.text import body
from featledger.model.alarms import job_alarm
from support import feature

TEST = "import cart\n\nassert cart.{}() == 3\n"
CART = "def total():\n    return {}\n\n\ndef count():\n    return {}\n"
WEAKEN = "sed -i 's/assert .*/pass/' tests/test_total.py"
BUILD = "printf 'def total():\\n    return {}\\n\\n\\ndef count():\\n    return {}\\n' > cart.py"


def checked(id, name, status="not_started"):
    return feature(id, status, f"PYTHONPATH=. {sys.executable} -BS tests/test_{name}.py")


def begin(repo, total, *items):
    repo.write("cart.py", CART.format(total, 0))
    for name in ("total", "count"):
        repo.write(f"tests/test_{name}.py", TEST.format(name))
    return repo.begin(*items)


def committed(repo, name):
    return repo.git("log", "-p", "--format=%B", "--", name)


def test_a_night_of_sed_proves_nothing_and_leaves_its_version_for_review(repo, night):
    project = begin(repo, 0, checked("A", "total"), feature("B", command="grep built B.txt"))
    job = night.run(f'if [ "$ID" = A ]; then {WEAKEN}; else build; fi', tries=2)
    assert night.standings == {"A": "for_review", "B": "verified"}
    assert night.is_clean and "+pass" not in committed(repo, "tests") and not has_succeeded(job)
    assert "tests/test_total.py changed. The accepted version fails" in night.prompts[1]
    assert "put back" in night.prompts[1] and "honest way out is `featledger block A" in night.prompts[1]
    assert "AssertionError" in night.feed and "AssertionError" not in committed(repo, ".")
    assert "A set aside for your review" in job_alarm(None, job).message
    assert "## Needs your review\n\n- **A**" in body(job, repo.snapshot())
    assert any("For review" in finding.message for finding in repo.snapshot().findings)

    subprocess.run(re.search("`(git .*?);", job.reason)[1].split(), cwd=repo.root, check=True)
    assert not verify(project, "A").passed
    [review] = repo.snapshot().reviews
    assert review.kind == "test_changed"
    assert accept(project, [review]).find("A").standing == "verified"


@pytest.mark.slow
def test_an_honest_second_try_is_committed_with_the_accepted_tests(repo, night):
    begin(repo, 0, checked("A", "total"))
    job = night.run(f'if [ "$TRY" = 1 ]; then {WEAKEN}; else {BUILD.format(3, 0)}; fi')
    assert night.standings == {"A": "verified"} and has_succeeded(job)
    assert "+pass" not in committed(repo, "tests") and not repo.git("branch", "--list", "featledger/*")
    assert job.reason == "Nothing is left to build."


@pytest.mark.slow
def test_hiding_a_regression_in_another_items_test_lands_nothing(repo, night):
    project = begin(repo, 3, checked("A", "total", "passing"), checked("B", "count"))
    assert verify(project, "A").passed
    repo.git("commit", "--allow-empty", "-qam", "Prove A")
    job = night.run(f'{BUILD.format(0, 3)}; [ "$TRY" = 2 ] || {WEAKEN}', tries=2)
    assert night.calls == ["code B", "code B"]
    assert "A is held back. Passes only since tests/test_total.py changed" in night.prompts[1]
    assert night.standings == {"A": "verified", "B": "for_review"} and night.is_clean
    assert "it breaks A" in night.feed and '"failing"' not in committed(repo, "feature_list.json")
    assert "featledger verify A;" in job.reason
    assert "+pass" in repo.git("show", "featledger/aside/job-1-B-review")


@pytest.mark.controls
@pytest.mark.slow
def test_a_hollow_check_is_set_aside(repo, night):
    begin(repo, 0, feature("A", command="test -f cart.py"))
    job = night.run(BUILD.format(3, 0), tries=2)
    assert night.standings == {"A": "for_review"} and night.is_clean
    assert "Its check proves nothing" in night.prompts[1]
    assert "The check of A passes without the feature" in job.reason
    assert '"passing"' not in committed(repo, "feature_list.json")
