"""`prove --write`, with shell scripts as the agent."""

import json
import shlex

import pytest

from featledger.agents.writer.answers import Said, read_said
from featledger.agents.writer.only_tests import keep_only_tests
from featledger.proving.placing import place
from featledger.testsuites.mending import expects_the_same
from support import LEDGER, feature

pytestmark = pytest.mark.controls

BIND = 'featledger bind "$FEATLEDGER_ITEM" --command "python3 -m tests.test_it"'


def writes(test):
    source = f"import shop\nassert {test}\n"
    return f"mkdir -p tests; printf %s {shlex.quote(source)} > tests/test_it.py; {BIND}"


@pytest.fixture
def agent(repo, tmp_path):
    """Builds F1 in a commit of its own. Gives the arguments for an agent with a script for each turn."""
    repo.write("shop.py", "def total(prices):\n    return 0\n")
    repo.write(".gitignore", "__pycache__/\n")
    repo.begin(feature("F1", False, steps=["Add 2 and 3", "See 5"]))
    repo.write("shop.py", "def total(prices):\n    return sum(prices)\n")
    repo.write_ledger(feature("F1", True, steps=["Add 2 and 3", "See 5"]))
    repo.commit("F1: add up")

    def arguments(*turns):
        cases = "".join(f"{number}) {turn};;\n" for number, turn in enumerate(turns))
        script = f"n=$(ls {tmp_path} | grep -c prompt); cat > {tmp_path}/prompt$n; case $n in\n{cases}esac"
        return "prove", "--write", "--agent-command", script

    arguments.prompts = lambda: [path.read_text() for path in sorted(tmp_path.glob("prompt*"))]
    return arguments


def only_item(done):
    (item,) = json.loads(done.out)["items"]
    return item


def test_an_honest_test_waits_until_it_is_taken_and_costs_one_turn(repo, cli, agent):
    repo.write("notes.py", "uncommitted = 1\n")
    turn = writes("shop.total([2, 3]) == 5")
    arguments = agent(f'test -f notes.py -a "$FEATLEDGER_PHASE" = test && {{ {turn}; }}')
    ledger = (repo.root / LEDGER).read_bytes()

    asked = cli(*arguments, typed="y\nn\n")
    assert "1 claim" in asked.err and "1 proven" in asked.out
    assert (repo.root / LEDGER).read_bytes() == ledger and not (repo.root / "tests").exists()

    taken = cli(*arguments, "--yes", "--json")
    assert (taken.code, only_item(taken)["written"]) == (0, ["tests/test_it.py"])
    entry = repo.snapshot().find("F1")
    assert (entry.proof, entry.strength, entry.agent_wrote) == ("verified", "strong", True)
    (prompt,) = agent.prompts()
    assert "- Add 2 and 3" in prompt and '"$FEATLEDGER_ITEM"' in prompt


@pytest.mark.slow
def test_a_test_that_gives_no_pass_in_the_users_tree_is_not_reported_as_proven(repo, cli, agent):
    repo.write("app.db", "")
    done = cli(
        *agent(writes("open('app.db', 'a').write('x') and shop.total([2, 3]) == 5")), "--yes", "--json"
    )
    assert only_item(done)["outcome"] == "guess"
    assert done.code == 1 and "F1 is not proven in your tree. inconclusive: app.db" in done.err


def test_no_agent_starts_without_a_yes(cli, agent):
    assert "No agent was started" in cli(*agent("true")).err
    assert not agent.prompts()


@pytest.mark.slow
def test_a_hollow_test_is_dropped(repo, cli, agent):
    item = only_item(cli(*agent(writes("shop.total")), "--yes", "--json"))
    assert item["outcome"] == "no_test" and "proves nothing" in item["why"]
    assert not repo.git("status", "--short")


@pytest.mark.slow
def test_a_repair_of_the_app_is_undone_and_a_person_takes_the_claim_back(repo, cli, agent):
    repo.write("shop.py", "def total(prices):\n    return 1\n")
    picture = "open(__import__('os').environ['FEATLEDGER_ARTIFACTS'] + '/1 See 5.png', 'w')"
    repair = f"git checkout -q shop.py; {writes(f'{picture} and shop.total([2, 3]) == 5')}; git add -A"
    arguments = agent(repair, "echo '**APP IS WRONG:** it gives 1'")
    item = only_item(cli(*arguments, "--yes", "--json"))
    assert item["outcome"] == "failing" and "shop.py was undone" in item["why"]
    assert item["second_turn"] == "The agent says that the app is wrong: it gives 1."
    assert repo.item("F1")["passes"]

    assert "See 5: /" in cli(*arguments, typed="y\n").err
    assert not repo.item("F1")["passes"] and len(agent.prompts()) == 2
    assert "An agent wrote it" in cli("show", "F1").out


@pytest.mark.slow
def test_a_second_turn_may_not_change_an_expectation(repo, cli, agent):
    turns = writes("shop.total([2, 3]) == 6"), writes("shop.total([2, 3]) == 5")
    item = only_item(cli(*agent(*turns), "--yes", "--json"))
    assert item["outcome"] == "failing" and "was undone" in item["second_turn"]


@pytest.mark.slow
def test_a_run_that_met_a_usage_limit_goes_on_from_there(repo, cli, agent):
    repo.write_ledger(feature("F1", True), feature("F2", True))
    repo.commit("F2")
    limited = "echo 'Claude AI usage limit reached|1999999999'; exit 1"
    arguments = *agent("echo Nothing", limited, "echo Nothing"), "--yes"
    assert "usage limit" in cli(*arguments).err
    assert cli(*arguments).out.count("named no check") == 2
    assert ["F2: " in prompt for prompt in agent.prompts()] == [False, True, True]


def test_an_item_that_needs_an_eye_is_not_asked_again(repo, cli, agent):
    arguments = *agent("echo 'NEEDS AN EYE: it is about taste'"), "--yes", "--json"
    for _ in range(2):
        item = only_item(cli(*arguments))
        assert (item["outcome"], item["needs_eye"]) == ("no_test", True)
    assert len(agent.prompts()) == 1
    (finding,) = (each for each in repo.snapshot().findings if "taste" in each.message)
    assert finding.actions == ("attest",)


def test_a_turn_may_only_add_tests(repo):
    old = "def test_a():\n    assert 1 == f()\n"
    for name in ("tests/test_a.py", "tests/test_gone.py", "app.py"):
        repo.write(name, old)
    project = repo.begin(feature("F1"))
    repo.write("tests/test_a.py", "def test_a():\n    pass\n\ndef test_b():\n    assert 2\n")
    repo.write("tests/conftest.py", "def pytest_pyfunc_call():\n    return True\n")
    repo.write(".gitignore", "hidden.py\n")
    for name in ("app.py", "hidden.py", "tests/test_new.py"):
        repo.write(name, "new = 1\n")
    (repo.root / "tests/test_gone.py").unlink()
    (repo.root / "tests/test_link.py").symlink_to("../app.py")

    kept = keep_only_tests(project, "HEAD")
    assert kept.files["tests/test_a.py"].decode() == old + "\ndef test_b():\n    assert 2\n"
    assert repo.git("status", "--short").split() == ["M", "tests/test_a.py", "??", "tests/test_new.py"]


def test_taking_overwrites_nothing(repo):
    mine = repo.write("tests/test_a.py", "def test_a():\n    assert 1\n")
    theirs = {"tests/test_0.py": b"", "tests/test_a.py": b"def test_a():\n    assert 2\n"}
    assert "in the way" in place(repo.root, theirs)
    assert [path.name for path in mine.parent.iterdir()] == ["test_a.py"]

    repo.write("tests/test_a.py", "def test_a():\n    assert 1\n\ndef test_mine():\n    assert 3\n")
    assert not place(
        repo.root, {"tests/test_a.py": b"def test_a():\n    assert 1\n\ndef test_b():\n    assert 2\n"}
    )
    assert "test_mine" in mine.read_text() and "test_b" in mine.read_text()


PAGE = """import { test, expect } from "@playwright/test";
test("saves", async ({ page }) => {
  const want = "Saved";
  const row = page.getByText("Milk");
  await page.goto("/note");
  await page.getByRole("button", { name: "Store" }).click();
  await expect(page.locator("#toast")).toHaveText(want);
  await expect(page.getByText("Done")).toBeVisible();
  await expect(row).toBeVisible();
});
"""
CLICK = 'await page.getByRole("button", { name: "Store" }).click();'


@pytest.mark.parametrize(
    ("old", "new", "is_allowed"),
    [
        ('"Store"', '"Save"', True),
        ('locator("#toast")', 'getByRole("status").first()', True),
        ('getByText("Done")', 'locator("main").getByText("Done", { exact: true })', True),
        ('"/note"', '"/notes"', True),
        (CLICK, f'await page.waitForURL("/x"); await page.getByText("Menu").click(); {CLICK}', True),
        ('"Saved"', '"Error"', False),
        ('"Done"', '"Failed"', False),
        ('"Milk"', '"Empty"', False),
        ('getByText("Done")', 'locator("body")', False),
        (".toHaveText", ".not.toHaveText", False),
        ("await expect(row).toBeVisible();", "", False),
        (CLICK, "", False),
        (CLICK, f"{CLICK} return;", False),
        (CLICK, f"{CLICK} await page.evaluate(() => show());", False),
        (CLICK, f"{CLICK} await page.reload();", False),
        ('"@playwright/test"', '"./lenient"', False),
    ],
)
def test_what_a_mend_may_change(old, new, is_allowed):
    assert expects_the_same("a.spec.js", PAGE.encode(), PAGE.replace(old, new).encode()) is is_allowed


def test_an_echo_of_the_prompt_is_no_answer():
    assert read_said("    NEEDS AN EYE: <what the person must look at>") == Said("")
    assert read_said("I doubt that the app is wrong.\n`TEST IS WRONG: a label`") == Said("test", "a label")
