"""Which commits, changes and functions are an item's own."""

import pytest

from featledger.controls.own_functions import emptied, named_functions
from featledger.controls.own_work import OwnWork, own_work
from featledger.history.mentions import Mentions
from featledger.model.items import Item, State
from support import Repo, feature

OLD = "def add(cart, price):\n    cart.append(price)\n"
TOTAL = "\n\ndef total(cart):\n    return sum(cart)\n"


@pytest.fixture
def shop(repo):
    repo.write("cart.py", OLD)
    repo.write_ledger(*(feature(f"F{n}", description=f"The cart shows its total {n}") for n in range(1, 7)))
    repo.first = commit(repo, "Begin")
    return repo


def commit(repo, subject, *passing, **files):
    for name, text in files.items():
        repo.write(f"{name}.py", text)
    for id in passing:
        repo.edit(id, status="passing")
    repo.commit(subject)
    return repo.git("rev-parse", "HEAD").strip()


def entry(repo, id):
    return next(each for each in repo.snapshot().entries if each.id == id)


def work(repo, id="F1"):
    return own_work(repo.open(), entry(repo, id))


@pytest.mark.parametrize(
    ("ids", "subject", "named"),
    [
        ("F1 F3", "feat(F3): totals, like f-01", "F3 F1"),
        ("F1 F3", "Finish feature 3", "F3"),
        ("F01 F02 F03 F04", "Phase 1 (F01-F03)", "F01 F02 F03"),
        ("1 2 3 4", "Features 2-4", "2 3 4"),
        ("F13 F13B", "F13B: providers", "F13B"),
        ("F3 F30", "Merge branch 'agent/f3-cart'", "F3"),
        ("F3", "F3.1 and F30 and commit af3", ""),
        ("1 2 3", "Implement features 1, 2 and 3", "1 2 3"),
        ("1 2 3", "Do #3 with 2 tests on Python 3.1", "3"),
        ("1 2 3", "Merge pull request #3 (#2)", ""),
        ("UI-02 API-02", "feature 2, and ui-2", "UI-02"),
        ("login ui-scaffold", "feat: ui-scaffold with a login page", "ui-scaffold"),
        ("login ui-scaffold", "feat(login): the page", "login"),
    ],
)
def test_a_subject_names_items(ids, subject, named):
    items = [Item(at, id, "", "", State.PASSING) for at, id in enumerate(ids.split(), 1)]
    assert [items[at - 1].id for at in Mentions(items)(subject)] == named.split()


def test_its_commits_name_it_or_pass_it_and_its_lines_follow_the_file(shop):
    shop.write("plan.md", "Totals")
    planned = commit(shop, "Plan F1")
    named = commit(shop, "Start F1", cart=OLD + TOTAL)
    passed = commit(shop, "Done", "F1", tax="RATE = 1\n", test_cart="assert True\n")
    commit(shop, "F2: on top of F1", "F2", cart="import os\n" + OLD + TOTAL)
    shop.git("mv", "cart.py", "basket.py")
    commit(shop, "Rename")
    shop.write("other.py", "x = 1\n")
    changed = {"basket.py": (range(4, 8),), "tax.py": (range(1, 2),)}
    assert work(shop) == OwnWork((named, passed), False, planned, changed)
    files = dict(emptied(shop.open(), entry(shop, "F1"), work(shop)))
    assert files == {"basket.py": f"import os\n{OLD}{TOTAL}".replace("return", "return\n    return").encode()}


@pytest.mark.parametrize(
    ("subject", "is_own"), [("Add totals", True), ("Tidy up", False), ("F2 total", False)]
)
def test_a_pass_that_only_flips_the_ledger_takes_the_commits_that_led_to_it(shop, subject, is_own):
    code = commit(shop, subject, cart=OLD + TOTAL)
    assert work(shop).commits == (code,) * is_own
    commit(shop, "Mark it", "F1")
    assert (work(shop).commits, work(shop).before) == (((code,), shop.first) if is_own else ((), ""))


def test_a_pass_that_comes_with_the_next_items_commit_does_not_share_that_work(shop):
    first = commit(shop, "F1: totals", cart=OLD + TOTAL)
    second = commit(shop, "F2: taxes", "F1", "F2", tax="RATE = 1\n")
    both = commit(shop, "F3: coupons", "F3", "F4", coupon="OFF = 1\n")
    found = [work(shop, id).commits for id in ("F1", "F2", "F3", "F4")]
    assert found == [(first,), (second,), (both,), (both,)]


def test_older_work_on_the_same_subject_is_not_its_own(shop):
    older = commit(shop, "Add the cart's taxes", tax="RATE = 1\n")
    shop.write("cart.py", OLD + TOTAL)
    assert work(shop).before == older
    commit(shop, "Add totals")
    commit(shop, "Mark it", "F1")
    assert work(shop).before == older


def test_all_that_was_committed_since_its_start_is_its_own(shop):
    shop.edit("F1", status="in_progress")
    start = commit(shop, "Next")
    commit(shop, "WIP", cart=OLD + TOTAL)
    commit(shop, "Done", "F1", tax="RATE = 1\n")
    assert work(shop).before == start


def test_a_commit_that_passes_many_is_nobodys(shop):
    commit(shop, "F1 and the rest", "F1", "F2", "F3", "F4", "F5", cart=OLD + TOTAL)
    assert work(shop) == OwnWork()


def test_uncommitted_code_belongs_to_the_item_that_is_being_finished(shop):
    head = commit(shop, "Claim", "F2")
    shop.write("cart.py", OLD + TOTAL)
    shop.write("tax.py", "RATE = 1\n")
    expected = OwnWork((), True, head, {"cart.py": (range(3, 7),), "tax.py": (range(1, 2),)})
    assert work(shop) == expected
    shop.edit("F1", status="passing")
    assert (work(shop), work(shop, "F2")) == (expected, OwnWork())


def test_a_merge_that_names_it_brings_its_branch(shop):
    shop.git("checkout", "-qb", "side")
    code = commit(shop, "Work", cart=OLD + TOTAL)
    shop.git("checkout", "-q", "-")
    commit(shop, "Other", other="x = 1\n")
    shop.git("merge", "-q", "side", "-m", "Merge branch 'f1' into f2")
    assert (work(shop).commits, work(shop).before, work(shop, "F2").commits) == ((code,), shop.first, ())


def test_a_root_commit_has_nothing_before_it_and_a_shallow_one_is_nobodys(repo, tmp_path_factory):
    repo.write_ledger(feature("F1", "passing"), feature("F2"))
    root = commit(repo, "Begin", cart=OLD)
    assert work(repo) == OwnWork((root,), False, "", {"cart.py": (range(1, 3),)})
    commit(repo, "F2", "F2", cart=OLD + TOTAL)
    clone = tmp_path_factory.mktemp("clone")
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(clone))
    assert work(Repo(clone, init=False), "F2") == OwnWork()


def test_a_function_that_the_item_names_is_its_own(repo):
    repo.write_ledger(feature("F1", description="total() can add prices"))
    commit(repo, "Begin", cart=OLD + TOTAL, test_cart=TOTAL)
    files = dict(emptied(repo.open(), entry(repo, "F1"), OwnWork()))
    assert files == {"cart.py": (OLD + TOTAL.replace("return", "return\n    return")).encode()}


APP = """
@app.post("/orders/<int:id>/cancel")
def undo(id):
    return "cancelled"

def export_notes(notes):
    return csv(notes)

def search_notes(word):
    return word

def create_app():
    return "app"

class Mailer:
    def send(self):
        return "a receipt"
"""


@pytest.mark.parametrize(
    ("description", "own"),
    [
        ("POST /api/orders/{id}/cancel stops an order", ["undo"]),
        ("POST /{id}/cancel", ["undo"]),
        ("POST /{id}", []),
        ("`Mailer` sends a receipt", ["send"]),
        ("A user can search notes", ["search_notes"]),
        ("Search notes by voice", []),  # a word of it is nowhere
        ("A user can import notes", []),
        ("`create_app` starts it", []),  # only the fixtures call it
    ],
)
def test_the_code_that_an_item_names(repo, description, own):
    repo.write_ledger(
        feature("F1", description=description), feature("F2", description="Export notes as CSV")
    )
    commit(repo, "Begin", app=APP)
    found = named_functions(repo.open(), entry(repo, "F1"), {"conftest.py": b"app = create_app()"})
    assert [function.name for function in found] == own


FETCHER = "def wait():\n    return 1\n\ndef run_fetcher():\n    return wait()\n"


@pytest.mark.parametrize(
    ("file", "text", "own"),
    [
        ("test_f1_fetcher.py", "run_fetcher()", ["run_fetcher"]),
        ("test_f1_fetcher.py", "pass", []),
        ("test_f1.py", "run_fetcher()", []),
        ("test_fetcher.py", "run_fetcher()", []),
        ("test_f1_f2_fetcher.py", "run_fetcher()", []),
    ],
)
def test_a_file_named_for_the_item_and_its_code_ties_them_in_any_language(repo, file, text, own):
    repo.write_ledger(feature("F1", description="Fetcher: guarda cada página en disco"), feature("F2"))
    commit(repo, "Begin", fetcher=FETCHER)
    found = named_functions(repo.open(), entry(repo, "F1"), {file: text.encode()})
    assert [function.name for function in found] == own


def test_the_functions_that_its_tests_call_come_first(repo):
    repo.write_ledger(feature("F1", description="The fetcher"), feature("F2"))
    commit(repo, "Begin", fetcher=FETCHER)
    found = named_functions(repo.open(), entry(repo, "F1"), {"test_it.py": b"run_fetcher()"})
    assert [function.name for function in found] == ["run_fetcher", "wait"]
