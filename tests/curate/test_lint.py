import pytest

from featledger.curate.lint import neighbours
from featledger.curate.lint.linter import lint, lint_wording, wording_faults
from featledger.gate.choices import dismiss
from featledger.gate.list_edits import split
from featledger.model.agent_detection import AGENT_VARIABLES
from featledger.model.errors import Refused
from featledger.model.wording import Wording
from support import feature

GOOD = "The user can add an item to the cart and see it there"


def rules(description, *steps, **fields):
    return {fault.rule for fault in wording_faults(Wording(description=description, steps=steps, **fields))}


def advice(repo):
    return lint(repo.open(), repo.snapshot())


def found(repo):
    return [(each.id, each.rule) for each in advice(repo)]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Add POST /api/subscribe", {"implementation"}),
        ("Refactor the session middleware", {"implementation"}),
        ("As a developer, I need an endpoint for totals", {"implementation"}),
        ("Add DTOs for orders", {"implementation"}),
        ("Implement the cart", {"too_broad"}),
        ("Complete comment system", {"too_broad"}),
        ("The user can create, edit, share and delete notes", {"too_broad"}),
        ("Create a quantity field in the CartItem model", {"too_narrow"}),
        (GOOD, set()),
        ("A user can submit an email address on the subscribe form and sees a confirmation", set()),
        ("A teacher can add a class to the timetable", set()),
        ("As a shopper, I want to pay by card", set()),
        ("Complete a task", set()),
        ("Running init.sh creates the tables", set()),
        ("Crear el endpoint POST /api/subscribe", set()),
        ("Warenkorb implementieren", set()),
        ("Protected routes require authentication", set()),
        ("Dodaj endpoint POST /api/subscribe", set()),
        ("实现 POST /api/subscribe 接口", set()),
        ("", set()),
    ],
)
def test_descriptions(description, expected):
    assert rules(description) == expected


def test_the_rule_flips_for_technical_items():
    system = "POST /api/subscribe returns 400 for a malformed address"
    assert rules(system) == {"implementation"}
    assert rules(system, category="Technical") == set()
    assert rules("The user clicks Save and sees a tick", category="technical") == {"not_technical"}


@pytest.mark.parametrize(
    ("steps", "is_weak"),
    [
        (["tests pass"], True),
        (["Open the cart", "Press Add"], True),
        (["Open the cart", "Verify it works correctly"], True),
        (["The cart is shown", "Typecheck passes"], False),
        (["Run pytest tests/test_cart.py"], False),
        (["Photo upload", "Bio text area"], True),
        (["Create src/cart.py with a Cart class", "Verify the total is 3"], True),
        (["Step 1: Press Add", "Step 2: Verify the cart lists the item", "Tests pass"], False),
        (["Open a product and press “Add to cart”; the cart lists it with quantity 1"], False),
        (["Click Add to cart", "The cart shows 1 item"], False),
        (["Given an empty cart, when I add a pen, then the cart has one line"], False),
        (["Trainer clicks the link", "The roster is shown"], False),
        (["Scan the page", "Verify the heading is bold"], False),
        (["pnpm lint", "src/cart.ts"], False),
        (["Abrir el carrito", "tests pass"], False),
    ],
)
def test_steps(steps, is_weak):
    assert rules(GOOD, *steps) == ({"weak_steps"} if is_weak else set())


def test_checks_are_judged_in_any_language_but_a_prose_ledger_needs_none(repo):
    repo.begin(feature("A1"), feature("A2"))
    assert found(repo) == []
    repo.write_ledger(
        feature("A1", command="make check || true", description="用户可以登录"),
        feature("A2", command="make check"),
        feature("A3"),
    )
    assert found(repo) == [("A1", "cannot_fail"), ("A3", "no_check")]


def test_repeats_and_size(repo):
    texts = [
        GOOD,
        "A user can add items to their shopping cart and see them there",
        "The user cannot add an item to the cart and see it there",
        "The user can export notes as CSV",
        "The user can export notes as PDF",
        "The user can pay by card. " + "It takes a while. " * 20,
        "A user can print an invoice",
    ]
    repo.begin(
        feature("OLD", "deprecated", description="The user can print the invoice"),
        *(feature(f"F{n}", description=text) for n, text in enumerate(texts)),
    )
    assert found(repo) == [("F1", "duplicate"), ("F5", "oversized"), ("F6", "rebuilds_deprecated")]
    snapshot, draft = repo.snapshot(), Wording(description=texts[3])
    assert [each.rule for each in lint_wording(draft, snapshot)] == ["duplicate"]
    assert lint_wording(draft, snapshot, snapshot.find("F3").key) == []


def test_a_part_does_not_rebuild_the_item_that_it_was_split_from(repo):
    project = repo.begin(feature("F1", description=GOOD))
    split(project, "F1", [Wording(description=GOOD), Wording(description="A guest can pay by card")])
    assert found(repo) == []


def test_comparisons_grow_with_the_items_not_with_their_pairs(repo, monkeypatch):
    colours = [a + b + "x" for a in "bcdfg" for b in "aiou"]
    pairs = [f"The user can mix {a} paint with {b} ink" for a in colours for b in colours]
    repo.begin(*(feature(f"F{n}", description=text) for n, text in enumerate(pairs)))
    compared = []
    monkeypatch.setattr(neighbours, "_are_alike", lambda *pair: compared.append(pair))
    advice(repo)
    assert 0 < len(compared) < 45 * len(pairs)


def test_renames_are_followed_and_unbuilt_items_are_left_alone(repo):
    repo.write("tests/test_cart.py", "def test_add_item():\n    assert 1\n")
    repo.write("tests/test_pay.py", "def test_pay_by_card():\n    assert 2 + 2\n")
    repo.write("tests/test_old.py", "import os\n")
    repo.begin(
        feature("F1", "passing", "pytest tests/test_cart.py::test_add_item -q", scope=["tests/test_cart.py"]),
        feature("F2", "passing", "pytest tests/test_old.py"),
        feature("F3", "passing", "pytest tests/test_pay.py::test_pay_by_cards"),
        feature("F4", "passing", "pytest tests/test_pay.py -k refund"),
        feature("F5", "passing", "pytest tests/test_never.py"),
        feature("F6", command="pytest tests/test_soon.py"),
        feature("F7", command="pytest tests/test_pay.py::test_soon"),
        feature("F8", "passing", "test ! -e tests/test_old.py"),
    )
    repo.git("mv", "tests/test_cart.py", "tests/test_basket.py")
    repo.git("rm", "tests/test_old.py")
    repo.commit()
    repo.git("mv", "tests/test_basket.py", "tests/test_bag.py")
    stale = {each.id: each.fix for each in advice(repo) if each.rule == "stale_reference"}
    assert list(stale) == ["F1", "F2", "F3", "F4", "F5"]
    assert stale["F1"].command == "pytest tests/test_bag.py::test_add_item -q"
    assert stale["F1"].scope == ("tests/test_bag.py",)
    assert stale["F2"] is None
    assert stale["F3"].command == "pytest tests/test_pay.py::test_pay_by_card"


def test_only_a_person_dismisses_and_it_outlasts_a_rewording(repo, monkeypatch):
    project = repo.begin(feature("F1", description="Implement the cart", steps=["tests pass"]))
    with monkeypatch.context() as patch, pytest.raises(Refused):
        patch.setenv(next(iter(AGENT_VARIABLES)), "1")
        dismiss(project, "F1", "too_broad")
    dismiss(project, "F1", "too_broad")
    repo.edit("F1", description="Implement the shopping cart")
    assert found(repo) == [("F1", "weak_steps")]
    assert len(lint(project, repo.snapshot(), with_dismissed=True)) == 2


def test_the_command_line(repo, cli):
    repo.begin(feature("F1", description="Implement the [cart]"))
    listing = cli("lint")
    assert listing.code == 1
    assert "Implement the [cart]" in listing.out
    assert GOOD in listing.out
    assert [(row["id"], row["rule"]) for row in cli("lint", "--json").json] == [("F1", "too_broad")]
    assert cli("lint", "--dismiss", "F1", "too_broad", "--yes").code == 0
    assert cli("lint", "--json").code == 0


def test_a_passing_item_is_told_only_what_spoils_its_proof(repo, cli):
    repo.write("tests/test_here.py", "def test_it():\n    assert 1\n")
    repo.begin(
        feature("F1", "passing", description="Implement the cart", steps=["Run pytest tests/test_here.py"]),
        feature(
            "F2", "passing", description="A user can delete a note", steps=["Run pytest tests/test_gone.py"]
        ),
        feature("F3", "passing", steps=["Run `npx vitest run src/gone.test.ts` and see it pass."]),
        feature("F4", steps=["Run pytest tests/test_soon.py"]),
    )
    assert found(repo) == [("F2", "stale_reference"), ("F3", "stale_reference")]
    for asked in (["--all"], ["F1"], ["--rule", "too_broad"]):
        assert cli("lint", *asked, "--json").json[0]["rule"] == "too_broad"


def test_a_librarys_calls_are_its_behaviour(repo):
    repo.begin(
        feature("F1", description="sign() returns a token with three parts"),
        feature("F2", description="Refactor the key loader"),
    )
    assert found(repo) == [("F1", "implementation"), ("F2", "implementation")]
    repo.write("package.json", '{"exports": "./index.js"}')
    assert found(repo) == [("F2", "implementation")]
    repo.write("package.json", '{"main": "index.js", "dependencies": {"react": "19"}}')
    assert len(found(repo)) == 2
    repo.write("package.json", "[")
    repo.write_ledger(
        *(feature(name, description=f"{name}() takes a key") for name in ("sign", "seal", "peek"))
    )
    assert found(repo) == []


def test_a_habit_is_one_line_and_can_be_dismissed_for_the_project(repo, cli):
    repo.begin(
        *(feature(f"F{n}", description=f"A user can win level {n}", steps=["tests pass"]) for n in range(6))
    )
    listing = cli("lint").out
    assert "Most items (6)" in listing
    assert "F1" not in listing
    assert "F1" in cli("lint", "--rule", "weak_steps").out
    assert [row["widespread"] for row in cli("lint", "--json").json] == [True] * 6
    assert cli("lint", "--dismiss-rule", "weak_steps", "--yes").code == 0
    assert cli("lint").code == 0
    assert len(cli("lint", "--dismissed", "--json").json) == 6
