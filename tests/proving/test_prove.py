"""`prove`, on real repositories with real tests."""

import shlex
import sys
from threading import Event

import pytest

from featledger.api import Ledger
from featledger.gate.listener import Listener
from featledger.model.errors import Refused
from featledger.model.proving import Outcome
from featledger.proving.prove import prove
from featledger.proving.record import take
from newcomer import at_a_terminal
from support import LEDGER, Repo, feature

pytestmark = pytest.mark.controls


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def build(repo, name, body, check):
    repo.write(".gitignore", "__pycache__/\n.pytest_cache/\n")
    repo.write(f"{name}.py", f"def {name}(value):\n    return {body}\n")
    repo.write(f"test_{name}.py", f"from {name} import {name}\n\n\ndef test_{name}():\n    assert {check}\n")


def claim(id, description, **fields):
    return feature(id, "passing", description=description, **fields)


def outcomes(items):
    return {each.id: each.outcome for each in items}


@pytest.fixture
def shop(repo):
    """One commit built all, so no item has a commit of its own."""
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    build(repo, "export_orders", "','.join(value)", "export_orders('ab') == 'a,b'")
    build(repo, "shipping_cost", "value * 2", "shipping_cost(2) == 4")
    build(repo, "gift_wrap", "value", "gift_wrap")
    repo.begin(
        claim("F1", "The cart total"),
        claim("F2", "Export orders as PDF"),
        claim("F3", "The shipping cost"),
        claim("F4", "`gift_wrap` wraps a gift"),
        claim("F5", "Dark colours at night"),
    )
    repo.write("shipping_cost.py", "def shipping_cost(value):\n    return value\n")
    repo.broke = repo.commit("Tidy")
    return repo


@pytest.mark.slow
def test_claims_are_sorted_and_the_proven_are_taken_in_one_step(shop, cli):
    before, updates = (shop.root / LEDGER).read_bytes(), []

    found = prove(shop.open(), on_update=updates.append)

    expected = {"F1": "proven", "F2": "guess", "F3": "failing", "F4": "no_test", "F5": "no_test"}
    assert outcomes(found.items) == expected
    assert outcomes(updates[0]) == expected | {"F1": "guess", "F4": "guess"}
    assert found.items[0].why == "1 passed; fails with cart_total emptied"
    assert found.items[0].tests == (("test_cart_total.py", 4, "test_cart_total"),)
    assert found.items[2].blame.commit == shop.broke
    assert (shop.root / LEDGER).read_bytes() == before

    take(shop.open(), found.having(Outcome.PROVEN))
    proven = shop.snapshot().find("F1")
    assert (proven.proof, proven.strength) == ("verified", "strong")
    assert proven.item.command == found.items[0].command
    assert cli("undo", "--yes").code == 0
    assert (shop.root / LEDGER).read_bytes() == before

    shop.write("test_cart_total.py", "def test_cart_total():\n    pass\n")
    assert take(shop.open(), found.items[:1]).skipped[0].reason == "its tests have changed since"
    assert (shop.root / LEDGER).read_bytes() == before


@pytest.mark.slow
def test_a_failure_that_blame_saw_work_is_called_regressed_by_its_result_and_its_row(shop):
    (result,) = take(shop.open(), prove(shop.open(), ["F3"]).items).results
    assert (result.effect, shop.snapshot().find("F3").standing) == (
        "regressed: demoted to failing",
        "regressed",
    )


def test_an_agent_takes_only_the_proven(shop, cli, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "finds and runs the tests" in cli("status").out
    done = cli("prove", "F1", "F5", "--yes", "--json")
    assert "what each other claim lacks" in cli("status").out
    assert (done.code, done.json["taken"]) == (1, ["F1"])
    assert [entry.proof for entry in shop.snapshot().entries] == ["verified", *["claimed"] * 4]
    with pytest.raises(Refused):
        take(shop.open(), prove(shop.open(), ["F2"]).items)


@pytest.mark.slow
def test_a_commit_ties_its_own_test_but_no_later_or_earlier_one(repo):
    build(repo, "greet", "'hi'", "greet(1) == 'hi'")
    repo.begin(feature("F1", description="Greet a guest in French"), feature("F2", description="Sum it"))
    repo.write("greet.py", "def greet(value):\n    return 'hi'  # one day in French\n")
    repo.edit("F1", status="passing")
    repo.commit("F1")
    build(repo, "plus", "sum(value)", "plus([1, 2]) == 3")
    repo.edit("F2", status="passing")
    repo.commit("F2")

    assert outcomes(Ledger(repo.root).prove()) == {"F1": "no_test", "F2": "proven"}


@pytest.mark.slow
def test_code_that_only_sounds_like_an_item_does_not_prove_it_where_a_commit_built_two(repo):
    repo.write("store.py", "def to_dict(value):\n    return {}  # in one pass\n")
    titles = {"F1": "Record fields in one pass", "F2": "Memories follow the repository"}
    steps = {"F1": ["`to_dict` has the record fields"], "F2": []}
    repo.begin(*(feature(id, description=title, steps=steps[id]) for id, title in titles.items()))
    build(repo, "record_fields", "{'branch': value}", "record_fields('main') == {'branch': 'main'}")
    repo.edit("F1", status="passing")
    repo.edit("F2", status="passing")
    repo.commit("Note the branch")

    (found,) = prove(repo.open(), ["F1"]).items

    assert (found.outcome, found.why) == ("guess", "1 passed; still passes with to_dict emptied")


@pytest.mark.slow
def test_a_guess_names_the_other_item_of_its_commit_and_can_be_pasted(repo, cli):
    titles = {"F1": "Greeting: our strongest advantage over every rival", "F2": "Dark colours"}
    repo.begin(*(feature(id, description=title) for id, title in titles.items()))
    build(repo, "say", "'hi'", "True")
    repo.write("test_say.py", "import say\ndef test_greeting():\n    assert say.say(1) == 'hi'\n")
    repo.edit("F1", status="passing")
    repo.edit("F2", status="passing")
    repo.commit("Both")

    told = cli("prove", "F1").out

    assert "but the same commit built F2" in told
    (line,) = (each for each in told.splitlines() if "$ featledger" in each)
    assert cli(*shlex.split(line)[2:], "--yes").code == 0
    assert repo.snapshot().find("F1").item.command.endswith("pytest test_say.py")


@pytest.mark.slow
def test_a_cancelled_run_writes_nothing(shop):
    cancel, before = Event(), (shop.root / LEDGER).read_bytes()

    class Impatient(Listener):
        def started(self, id, command):
            if "without" in id:
                cancel.set()

    found = prove(shop.open(), ["F1"], listener=Impatient(), cancel=cancel)
    assert (found.cancelled, outcomes(found.items)) == (True, {"F1": "guess"})
    assert (shop.root / LEDGER).read_bytes() == before


def test_no_ledger_no_tests_and_a_hang_each_say_so(repo, cli, hang):
    assert cli("prove", "--json").json["error"]["code"] == "no_ledger"
    repo.begin(claim("F1", "The cart total"), claim("F2", "Waits", command=hang))
    before = (repo.root / LEDGER).read_bytes()

    untested, hanging = cli("prove", "F1", "--yes"), cli("prove", "F2", "--yes")

    assert (untested.code, hanging.code) == (1, 1)
    assert "no tests" in untested.err and "did not end within" in hanging.err
    assert (repo.root / LEDGER).read_bytes() == before


@pytest.mark.slow
def test_a_test_that_cannot_run_or_hangs_leaves_the_others_their_say(repo, monkeypatch):
    monkeypatch.setattr("featledger.controls.without_feature._SPARE_SECONDS", 3)
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    repo.write(
        "test_cart_total.py",
        (repo.root / "test_cart_total.py").read_text()
        + "def test_cart_total_waits():\n    import time\n    try:\n        assert cart_total([1]) == 1\n"
        "    except Exception:\n        time.sleep(600)\n"
        "def test_cart_total_online():\n    import a_library_that_is_missing\n",
    )
    repo.begin(claim("F1", "The cart total"))

    (found,) = prove(repo.open()).items

    assert found.outcome == "proven"
    assert found.why == "2 passed, without 1 that did not run here; fails with its functions emptied"


@pytest.mark.slow
def test_a_title_with_the_id_ties_a_test_of_a_function_that_items_share(repo):
    build(repo, "decode", "value.strip()", "True")
    repo.write(
        "test_decode.py", "from decode import decode\ndef test_F2():\n    assert decode(' a') == 'a'\n"
    )
    repo.begin(claim("F1", "`decode` decodes"), claim("F2", "Spaces around a token mean nothing to `decode`"))
    settled = []

    class Counting(Listener):
        advanced = settled.append

    assert outcomes(prove(repo.open(), ["F2"], listener=Counting()).items) == {"F2": "proven"}
    assert settled == [0, 1]


@pytest.mark.slow
def test_an_edit_during_the_run_is_not_blamed_on_a_test(shop):
    class Editing(Listener):
        def started(self, id, command):
            if id == "F1":
                shop.write("gift_wrap.py", "PAPER = 'red'\n")

    (found,) = prove(shop.open(), ["F1"], listener=Editing()).items
    assert (found.outcome, found.why) == ("guess", "gift_wrap.py changed during the run. Prove it again")


def test_the_test_that_failed_is_listed_first(repo):
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    tests = (repo.root / "test_cart_total.py").read_text()
    repo.write(
        "test_cart_total.py", tests + "def test_cart_total_of_none():\n    assert cart_total(None) == 0\n"
    )
    repo.begin(claim("F1", "The cart total"))

    (found,) = prove(repo.open(), blame=False).items

    assert found.outcome == "failing"
    assert [test.name for test in found.tests] == ["test_cart_total_of_none", "test_cart_total"]


@pytest.fixture
def two_parts(repo):
    """One item's commit wrote a test for each of its parts, in two files."""
    build(repo, "greet", "'hi'", "greet(1) == 'hi'")
    repo.begin(feature("F1", description="Export and archive the orders"))
    build(repo, "export_orders", "','.join(value)", "export_orders('ab') == 'a,b'")
    build(repo, "put_away", "value * 2", "put_away(2) == 4")
    repo.edit("F1", status="passing")
    repo.commit("F1")
    return repo


@pytest.mark.slow
def test_a_claim_is_bound_to_all_the_tests_that_its_commits_wrote(two_parts):
    (found,) = prove(two_parts.open()).items

    assert found.outcome == "proven"
    assert {test.file for test in found.tests} == {"test_export_orders.py", "test_put_away.py"}


@pytest.mark.slow
@pytest.mark.parametrize("part", ["export_orders", "put_away"])
def test_a_claim_fails_whichever_of_its_parts_broke(two_parts, part):
    two_parts.write(f"{part}.py", f"def {part}(value):\n    return 0\n")
    two_parts.commit("Tidy")

    (found,) = prove(two_parts.open(), blame=False).items

    assert (found.outcome, found.tests[0].file) == ("failing", f"test_{part}.py")


@pytest.mark.slow
def test_a_part_that_lacks_a_library_leaves_the_other_its_say(two_parts):
    path = two_parts.root / "test_put_away.py"
    path.write_text(f"import not_installed_here\n{path.read_text()}")
    two_parts.commit("Tidy")

    (found,) = prove(two_parts.open()).items

    assert (found.outcome, found.command.split()[-1]) == ("proven", "test_export_orders.py")


@pytest.mark.slow
def test_claims_that_lack_a_library_never_show_as_failing_and_share_one_line(repo, cli):
    names = ["cart_total", "export_orders", "shipping_cost", "gift_wrap"]
    for name in names:
        build(repo, name, "value", f"{name}(1) == 1")
    for name in names[2:]:
        path = repo.root / f"test_{name}.py"
        path.write_text(f"import not_installed_here\n{path.read_text()}")
    repo.begin(*(claim(f"F{at}", f"`{name}` works") for at, name in enumerate(names, 1)))
    updates = []

    prove(repo.open(), on_update=updates.append)
    told = cli("prove").out

    assert {each.outcome for items in updates for each in items} == {"guess", "proven"}
    assert "2 could not be tried" in told and "F3, F4" in told and "Proven: 2 of 4 claims." in told
    assert told.count("not_installed_here") == 1 and "featledger bind" not in told


@pytest.mark.slow
def test_a_test_that_needs_build_output_names_it_and_the_build_script(repo):
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    repo.write("cart_total.py", "import dist.rates\n\ndef cart_total(value):\n    return sum(value)\n")
    repo.write(".gitignore", "__pycache__/\n.pytest_cache/\ndist/\nabout/\n")
    repo.write("about/page.html", "")
    repo.write("dist/rates.py", "")
    repo.write("package.json", '{"scripts": {"build": "./build.sh"}}')
    repo.write("pnpm-lock.yaml", "")
    repo.begin(claim("F1", "The cart total"))

    (found,) = prove(repo.open()).items

    assert (found.outcome, found.is_untried) == ("guess", True)
    assert "dist/rates.py" in found.why and 'setup = "pnpm run build"' in found.why


@pytest.mark.slow
def test_an_install_is_offered_before_any_claim_is_tried(repo):
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    repo.write("test_export.py", "import not_installed_here\n\ndef test_export():\n    pass\n")
    repo.write("requirements.txt", "not_installed_here\n")
    repo.begin(claim("F1", "The cart total"))

    code, screen = at_a_terminal(
        "featledger prove", repo.root, {"first? [y/N]": "n\n", "claim? [y/N]": "n\n"}
    )

    assert code == 0
    assert screen.index("-r requirements.txt") < screen.index("1 proven")
    assert not (repo.root / ".venv").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("reply", "proof"), [("y\n", "verified"), ("n\n", "claimed")])
def test_a_person_decides_on_a_guess_by_its_tests(shop, reply, proof):
    replies = {"guess now? [y/N]": "y\n", "proof? [y/N]": reply}

    _, screen = at_a_terminal("featledger prove F2", shop.root, replies)

    assert "assert export_orders('ab') == 'a,b'" in screen and "featledger bind" not in screen
    assert shop.snapshot().find("F2").proof == proof


@pytest.mark.slow
def test_a_runner_that_would_install_itself_is_not_called_beside_one_that_works(repo, tmp_path, monkeypatch):
    programs = Repo(tmp_path / "programs", init=False)
    programs.write("npx", f"#!/bin/sh\ntouch {tmp_path}/installed\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs.root), prepend=":")
    build(repo, "cart_total", "sum(value)", "cart_total([1, 2]) == 3")
    repo.write("web/package.json", '{"devDependencies": {"vitest": "3"}}')
    repo.write("web/menu.test.js", "import { test } from 'vitest'\ntest('the menu opens', () => {})\n")
    repo.begin(claim("F1", "The cart total"), claim("F2", "The menu opens"))

    cart, menu = prove(repo.open()).items

    assert (cart.outcome, menu.outcome, menu.is_untried) == ("proven", "guess", True)
    assert "its packages are not installed" in menu.why
    assert not (tmp_path / "installed").exists()
