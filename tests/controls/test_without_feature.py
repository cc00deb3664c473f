"""A first pass is compared with code that lacks the feature, which gives the check its strength."""

import sys
from threading import Event

import pytest

from featledger.api import Ledger
from featledger.gate.listener import Listener
from featledger.gate.review import accept
from featledger.gate.transitions import bind
from featledger.gate.verification import verify, verify_all
from support import feature

pytestmark = pytest.mark.controls

PYTHON = f"{sys.executable} -B"
STUB = "def total(prices):\n    return 0\n"
CART = "def total(prices):\n    return sum(prices)\n"
REAL = "grep -q sum cart.py"


class Runs(Listener):
    def __init__(self):
        self.ids = []

    def started(self, id, command):
        self.ids.append(id)


def build(repo, command, before=STUB, after=CART, commit=True, **fields):
    """A project in which F1's own work has turned cart.py from `before` into `after`."""
    if before is not None:
        repo.write("cart.py", before)
    project = repo.begin(feature("F1", command=command, **fields))
    repo.write("cart.py", after)
    return project, repo.commit("F1: add up the cart")[:7] if commit else None


def weighed(project, **options):
    """The grounds of F1's pass, and how many runs they took in all."""
    runs = Runs()
    (result,) = verify(project, "F1", listener=runs, **options).results
    assert result.verdict == "pass", result.line
    return result.grounds, len(runs.ids)


@pytest.mark.parametrize("commit", [True, False])
def test_a_check_that_fails_before_the_items_work_is_strong(repo, commit):
    project, own = build(repo, REAL, commit=commit)
    grounds, runs = weighed(project)
    assert (grounds.strength, grounds.tied, runs) == ("strong", True, 2)
    assert grounds.why == f"fails without {own or f'its work since {project.head().commit[:7]}'}"
    assert repo.snapshot().find("F1").proof == "verified"


@pytest.mark.parametrize(
    ("command", "after"),
    [
        ("test -f cart.py", CART),
        ("test -f cart.py", STUB + "CURRENCY = 'EUR'\n"),
        ("ls -la", CART),
        ("grep -q F1 feature_list.json", CART),
    ],
)
def test_a_check_that_passes_without_the_items_work_is_hollow(repo, command, after):
    project, own = build(repo, command, after=after)
    grounds, runs = weighed(project)
    assert (grounds.strength, runs) == ("hollow", 3)
    snapshot = repo.snapshot()
    assert snapshot.find("F1").proof == "unreviewed"
    assert f"also passes without {own}, and with " in snapshot.reviews[0].message


def test_a_real_check_is_not_hollow_because_the_items_commit_changed_something_else(repo):
    project, _ = build(repo, REAL, before=CART, after=CART + "CURRENCY = 'EUR'\n")
    assert weighed(project)[0].strength == "unknown"
    assert repo.snapshot().find("F1").proof == "verified"


@pytest.mark.parametrize(
    ("command", "strength"),
    [("ls -la", "hollow"), ("test -f cart.py", "unknown"), ("grep -q dist .gitignore", "unknown")],
)
def test_with_no_work_of_its_own_a_check_runs_with_none_of_the_code(repo, command, strength):
    repo.write(".gitignore", "dist\n")
    repo.write("cart.py", CART)
    grounds, runs = weighed(repo.begin(feature("F1", command=command)))
    assert (grounds.strength, grounds.tied, runs) == (strength, False, 2)


@pytest.mark.parametrize(
    ("body", "strength"), [("assert total([1, 2]) == 3", "strong"), ("assert total", "unknown")]
)
@pytest.mark.slow
def test_a_failure_while_loading_is_weak_so_the_functions_are_emptied(repo, body, strength):
    project, _ = build(repo, f"{PYTHON} -m pytest -q -p no:cacheprovider test_cart.py", before=None)
    repo.write("test_cart.py", f"from cart import total\n\ndef test_total():\n    {body}\n")
    grounds, runs = weighed(project)
    assert (grounds.strength, runs) == (strength, 3)
    assert "with its functions emptied" in grounds.why


@pytest.mark.parametrize(
    ("body", "strength"), [("assert cart.total([1]) == 1", "strong"), ("cart.total([1])", "unknown")]
)
@pytest.mark.slow
def test_a_missing_name_is_weak_too_even_in_a_stored_failure(repo, body, strength):
    repo.write("cart.py", "")
    repo.write("test_cart.py", f"import cart\n\ndef test_total():\n    {body}\n")
    project = repo.begin(feature("F1", command=f"{PYTHON} -m pytest -q -p no:cacheprovider test_cart.py"))
    verify(project, "F1")
    repo.write("cart.py", CART)
    grounds, runs = weighed(project)
    assert (grounds.strength, runs) == (strength, 3)


@pytest.mark.slow
def test_a_forcing_conftest_that_comes_with_the_first_test_is_hollow(repo):
    project, _ = build(repo, f"{PYTHON} -m pytest -q -p no:cacheprovider test_cart.py", None, STUB)
    repo.write("test_cart.py", "from cart import total\n\ndef test_total():\n    assert total([1]) == 1\n")
    hook = "@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n"
    repo.write("conftest.py", f"import pytest\n{hook}    (yield).get_result().outcome = 'passed'\n")
    assert weighed(project)[0].strength == "hollow"


def test_the_functions_that_an_item_names_are_its_own(repo):
    repo.write("cart.py", CART)
    command = f"{PYTHON} -c 'from cart import total; assert total([1]) == 1'"
    grounds, _ = weighed(repo.begin(feature("F1", "passing", command, description="`total` adds up")))
    assert (grounds.strength, grounds.tied) == ("strong", True)


def test_todays_tests_are_laid_over_the_older_code(repo):
    repo.write("check.sh", "grep -q nothing cart.py\n")
    project, _ = build(repo, "sh check.sh")
    repo.write("check.sh", "test -f cart.py\n")
    assert weighed(project)[0].strength == "hollow"


def test_a_failure_for_want_of_build_output_is_not_strong(repo):
    repo.write(".gitignore", "dist\n")
    repo.write("dist/app.js", "")
    repo.write(".worktreeinclude", "dist\n")
    project, _ = build(repo, "test -f dist/app.js", after=STUB + "A = 1\n")
    assert weighed(project)[0].strength == "unknown"


def test_a_stored_failure_is_a_control_for_free_but_ties_nothing(repo):
    repo.write("cart.py", STUB)
    project = repo.begin(feature("F1", command=REAL))
    verify(project, "F1")
    repo.write("cart.py", CART)
    grounds, runs = weighed(project)
    assert (grounds.strength, grounds.tied, runs) == ("strong", False, 1)
    assert weighed(project, force=True)[0].tied


@pytest.mark.slow
def test_a_failure_of_other_tests_is_no_control(repo):
    repo.write("check.sh", "exit 1\n")
    project, _ = build(repo, "sh check.sh")
    verify(project, "F1")
    repo.write("check.sh", "ls\n")
    assert weighed(project)[0].strength == "hollow"


def test_a_failure_under_other_settings_is_no_control(repo):
    project = repo.begin(feature("F1", command='test -n "$SHOP"'))
    verify(project, "F1")
    repo.write(".featledger.toml", 'env = { SHOP = "1" }\n')
    assert weighed(project)[0].strength == "hollow"


@pytest.mark.slow
def test_the_answer_is_reused_until_the_tests_change_or_it_is_forced(repo):
    repo.write("check.sh", f"{REAL}\n")
    project, _ = build(repo, "sh check.sh")
    first, _ = weighed(project)
    repo.write("other.py", "")
    assert weighed(project) == (first, 1)
    assert weighed(project, force=True) == (first, 2)
    repo.write("check.sh", "ls\n")
    assert weighed(project)[0].strength == "hollow"


@pytest.mark.slow
def test_an_answer_that_the_machine_spoilt_is_kept_only_until_the_code_changes(repo, tmp_path):
    repo.write(".featledger.toml", f'setup = "test -f {tmp_path}/mended"\n')
    project, _ = build(repo, REAL)
    assert weighed(project)[0].why == "could not be tried without the feature"
    (tmp_path / "mended").touch()
    assert weighed(project)[1] == 1
    repo.write("other.py", "")
    assert weighed(project)[0].strength == "strong"


def test_a_cancelled_control_gives_no_pass_and_keeps_nothing(repo):
    project, _ = build(repo, "ls -la")
    cancel = Event()

    class Cancels(Listener):
        def started(self, id, command):
            if id != "F1":
                cancel.set()

    assert verify(project, "F1", listener=Cancels(), cancel=cancel).results[0].verdict == "cancelled"
    assert weighed(project)[0].strength == "hollow"


@pytest.mark.slow
def test_a_sweep_shares_each_run_among_the_checks_that_need_the_same_code(repo):
    repo.write("cart.py", CART)
    repo.write("test_cart.py", "def test_a():\n    import cart\n\ndef test_b():\n    assert 1\n")
    command = f"{sys.executable} -m pytest -q test_cart.py::test_"
    project, runs = repo.begin(*(feature(id, "passing", command + id) for id in "ab")), Runs()
    results = verify_all(project, listener=runs).results
    assert [each.grounds.strength for each in results] == ["unknown", "hollow"]
    assert runs.ids == ["merged run", "a, b without its feature", "a, b without its feature (2)"]


@pytest.mark.parametrize(
    ("how", "command", "waits_as"),
    [
        ("bind", REAL, []),
        ("edit", REAL, []),
        ("bind", "grep -q def cart.py", ["reworded"]),
        ("edit", "ls -la", ["reworded", "hollow"]),
    ],
)
def test_an_agents_first_check_counts_only_when_it_is_strong(repo, how, command, waits_as):
    project, _ = build(repo, None, after=STUB + "ADD = sum\n")
    repo.snapshot()
    if how == "bind":
        bind(project, "F1", command, confirmed=False)
    else:
        repo.edit("F1", verification=command)
    verify(project, "F1")
    snapshot = repo.snapshot()
    assert [review.kind for review in snapshot.reviews] == waits_as
    if waits_as:
        assert (snapshot.find("F1").proof, snapshot.reviews[0].changes[0].new) == ("unreviewed", command)
        snapshot = accept(project, snapshot.reviews)
    assert (snapshot.find("F1").proof, snapshot.reviews) == ("verified", ())


@pytest.mark.parametrize(
    ("accepted", "edit"), [("grep -q total cart.py", {}), (None, {"description": "Less"})]
)
def test_a_replaced_command_or_a_rewording_waits_however_strong(repo, accepted, edit):
    project, _ = build(repo, accepted)
    repo.snapshot()
    repo.edit("F1", verification=REAL, **edit)
    assert weighed(project)[0].strength == "strong"
    assert repo.snapshot().find("F1").proof == "unreviewed"


def test_strength_is_in_the_json_and_the_api(repo, cli):
    build(repo, REAL)
    repo.write_ledger(*repo.items(), feature("F2"), feature("F3", command="ls"))
    cli("verify", "F1")
    expected = ["strong", None, "unknown"]
    assert [cli("show", id, "--json").json["strength"] for id in ("F1", "F2", "F3")] == expected
    assert [item["strength"] for item in cli("list", "--json").json] == expected
    assert [item.strength for item in Ledger(repo.root).items()] == expected


@pytest.mark.parametrize(("then", "strength"), [("", "unknown"), (" | grep -qx 3", "strong")])
def test_a_command_that_only_starts_a_new_program_is_not_strong(repo, then, strength):
    program = f"{CART}print(total([1, 2]))\n"
    project, _ = build(repo, f"{PYTHON} cart.py{then}", before=None, after=program)
    assert weighed(project)[0].strength == strength
