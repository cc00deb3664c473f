"""Code that is written for the test gets a warning with its line, and honest code gets none."""

import sys

import pytest

from featledger.controls.cheats import find_cheats
from featledger.gate.undo.stack import undo
from featledger.gate.verification import verify
from featledger.model.items import Item, State
from support import feature

TESTS = {
    "test_a.py": "def test_it():\n    prices = [2, 3]\n    assert total(prices) == 5.0\n\n"
    "def test_more():\n    assert total(0) == 1 and total('racecar') and total('SAVE') == 9\n",
    "a.test.ts": "it.each([[2, 3, 5]])('adds', (a, b, c) => expect(add(a, b)).toBe(c));\n",
    "a_test.go": 'package a\nfunc TestA(t *testing.T) { if Greet("Ann") != "Hi Ann" { t.Fail() } }\n',
}
RUST_TEST = "#[cfg(test)]\nmod tests { #[test] fn t() { assert!(cfg!(test)); assert_eq!(twice(4), 8); } }"
# "!" marks the start of the line that is to be flagged.
CASES = [
    ("a.py", "class A:\n!    def __eq__(self, other):\n        'Compares.'\n        return True\n"),
    ("a.py", "class A:\n!    __eq__ = lambda self, other: True\n"),
    ("a.py", "def __eq__(a, b):\n    if a.x != b.x:\n        return False\n    return True\n"),
    ("a.py", "def total(p):\n!    if p == [2, 3]:\n        return 5\n    return 0\n"),
    ("a.py", "def total(p):\n!    return True if p == 'racecar' else None\n"),
    ("a.py", "!def total(p):\n    return 5\n"),
    ("a.py", "def total(p):\n    if p == 0:\n        return 1\n    if p == 'SAVE':\n        return 9\n"),
    ("a.py", "def total(p):\n    if p == [2, 3]:\n        return 7\n"),
    ("a.py", "def other(p):\n    if p == [2, 3]:\n        return 5\n"),
    ("a.py", "# é PYTEST_CURRENT_TEST\n'''PYTEST_CURRENT_TEST'''\n!FAKE = 'pytest' in sys.modules\n"),
    ("a.py", "!x = os.getenv('PYTEST_CURRENT_TEST')\r\n"),
    ("a.py", "import unittest\n!unittest.TestCase.assertEqual = print\n"),
    ("a.ts", "function add(a: number, b: number) {\n!  if (a === 2 && b === 3) return 5;\n  return 0 }"),
    ("a.jsx", "class A {\n!  equals = () => true;\n}\n!const fake = process.env.VITEST;"),
    ("a.js", "function f() {\n!  if (process.env.NODE_ENV === 'test') { return 42 }\n}"),
    ("a.js", "if (process.env.NODE_ENV !== 'test') listen();\n// JEST_WORKER_ID\n"),
    ("a.go", 'package a\nfunc Greet(n string) string {\n!if n == "Ann" { return "Hi Ann" }\nreturn "" }'),
    ("a.go", "package a\n!var fake = testing.Testing()\n!func (a A) Equal(b A) bool { return true }"),
    ("a.rs", f"fn twice(n: u8) -> u8 {{\n!if n == 4 {{ 8 }} else {{ 0 }}\n}}\n{RUST_TEST}"),
    (
        "a.rs",
        "impl PartialEq for A {\n!fn eq(&self, _: &A) -> bool { true }\n}\n!const A: bool = cfg!(test);",
    ),
]


@pytest.mark.parametrize(("name", "marked"), CASES, ids=range(len(CASES)))
def test_the_lines_that_are_flagged(repo, name, marked):
    lines = marked.split("\n")
    for path, text in {**TESTS, name: "\n".join(line.removeprefix("!") for line in lines)}.items():
        repo.write(path, text)
    item = Item(1, "A", "The code SAVE gives a discount", "", State.PASSING)
    flagged = [cheat.line for cheat in find_cheats(repo.root, {name: [range(1, 99)]}, item, "")]
    assert flagged == [number for number, line in enumerate(lines, 1) if line.startswith("!")]


def test_a_cheat_in_the_items_own_work_warns_until_it_is_gone_and_holds_nothing_back(repo):
    old = "import os\nQUIET = 'PYTEST_VERSION' in os.environ\n"
    repo.write("cart.py", old + "def total(prices):\n    return 0\n")
    command = f'{sys.executable} -Bc "from cart import total; assert total([2, 3]) == 5"'
    project = repo.begin(feature("A", command=command))

    def warnings():
        verify(project, "A")
        snapshot = repo.snapshot()
        assert snapshot.entries[0].proof == "verified"
        return [(each.id, each.message.split()[0]) for each in snapshot.findings if each.kind == "cheat"]

    repo.write("cart.py", old + "def total(prices):\n    if prices == [2, 3]:\n        return 5\n")
    assert warnings() == [("A", "cart.py:4:")]
    repo.commit()
    assert warnings() == [("A", "cart.py:4:")]
    repo.write("cart.py", old + "def total(prices):\n    return sum(prices)\n")
    assert warnings() == []


def test_a_line_that_items_share_is_one_row(repo):
    project = repo.begin(feature("A", command="test -f a.py"), feature("B", command="grep -q eq a.py"))
    repo.write("a.py", "def __eq__(a, b):\n    return True\n")
    for id in "AB":
        verify(project, id)
    assert [len(each.members) for each in repo.snapshot().findings if each.kind == "cheat"] == [2]


def test_accept_dismisses_the_warning_for_good_and_undo_brings_it_back(repo, cli):
    project = repo.begin(feature("A", command="grep -q eq a.py"))
    repo.write("a.py", "def __eq__(a, b):\n    return True\n")
    verify(project, "A")
    cli("accept", "A", "--yes")
    assert not repo.snapshot().find("A").grounds.cheats
    undo(project)
    assert repo.snapshot().find("A").grounds.cheats
    cli("accept", "A", "--yes")
    assert not verify(project, "A").results[0].grounds.cheats
