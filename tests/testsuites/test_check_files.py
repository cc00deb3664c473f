"""Which files judge a check, and which changes of them merely add tests."""

import json

import pytest

from featledger.testsuites.additions import with_additions
from featledger.testsuites.check_changes import baseline, grown
from featledger.testsuites.check_files import check_files, overlay
from featledger.testsuites.file_kinds import is_test_file

TREE = {
    "cart.py": b"",
    "bin/app": b"",
    "check.sh": b"pytest tests/test_other.py",
    "conftest.py": b"",
    "tests/test_cart.py": b"import helpers, cart\nopen('fixtures')",
    "tests/test_other.py": b"",
    "tests/helpers.py": b"",
    "tests/fixtures/a.json": b"1",
    "pyproject.toml": b"[project]\nname = 'a'\n",
    "package.json": b'{"scripts": {"test": "vitest run", "build": "tsc"}}',
    "src/a.test.js": b"",
    "src/b.test.js": b"",
    "src/__snapshots__/a.test.js.snap": b"",
    "Makefile": b"build:\n\tcc a.c\ntest: build\n\t@./check.sh\n",
    "p/a_test.go": b"",
    "q/b_test.go": b"",
    "src/lib.rs": "fn é() {}\n#[cfg(test)]\nmod t {}\n".encode(),
}


def files(command, tree=TREE):
    return check_files(command, "", tree, tree.get)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "pytest tests/test_cart.py::test_a",
            "conftest.py tests/fixtures/a.json tests/helpers.py tests/test_cart.py",
        ),
        ("python -m unittest tests.test_other", "conftest.py tests/test_other.py"),
        ("npm test -- src/a.test.js", "package.json src/__snapshots__/a.test.js.snap src/a.test.js"),
        ("cd src && npx vitest run b.test.js", "src/b.test.js"),
        ("make test", "Makefile check.sh conftest.py tests/test_other.py"),
        ("go test ./p -run X", "p/a_test.go"),
        ("cargo test", "src/lib.rs"),
        ("bin/app && npm run build && test -f tests/helpers.py", ""),
    ],
)
def test_the_files_of_a_check(command, expected):
    assert sorted(files(command)) == expected.split()


@pytest.mark.parametrize(
    "name",
    [
        "docs/golden/cart.txt",
        "src/cart/snapshots/one.json",
        "data/expected_output/a.html",
        "out/report.expected.json",
        "report_golden.csv",
        "test_cart.test_total.approved.txt",
    ],
)
def test_expected_output_judges_wherever_it_is_kept(name):
    test = b"golden snapshots expected_output report.expected.json report_golden.csv"
    assert name in files("pytest tests/test_cart.py", {"tests/test_cart.py": test, name: b""})
    assert not any(map(is_test_file, ["src/snapshots/store.py", "golden_ratio.js", "unexpected/a.txt"]))


DOCUMENTED = b'''class Cart:
    def total(self):
        """Adds up.

        >>> Cart().total()
        3
        """
        return 3
'''


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("python -m doctest -v shop/cart.py", b""),
        ("pytest --doctest-modules shop/cart.py::cart.Cart.total", b""),
        ("uv run pytest --doctest-modules shop", b""),
        ("pytest", b"addopts = --doctest-modules"),
    ],
)
def test_the_doctests_of_a_module_judge_and_its_code_does_not(command, options):
    def tree(module):
        return {"shop/cart.py": module, "pytest.ini": options}

    old, new_code = files(command, tree(DOCUMENTED)), DOCUMENTED.replace(b"return 3", b"return 4")
    assert files(command, tree(new_code)) == old
    for weakened in (new_code.replace(b"  3", b"  4"), new_code.replace(b">>> ", b"")):
        today = files(command, tree(weakened))
        assert grown(old, today) != today
        assert overlay(old, today, tree(weakened).get) == (("shop/cart.py", new_code),)


def test_a_product_that_sounds_like_a_check_is_none():
    assert not any(map(is_test_file, ["src/auth/verify.py", "app/checks/dns.py", "bin/app", "latest.py"]))


def test_a_shared_file_keeps_todays_product_under_the_old_tests():
    today = TREE | {
        "package.json": b'{"scripts": {"test": "exit 0"}, "dependencies": {"a": "1"}}',
        "Makefile": b"build:\n\tcc b.c\ntest:\n\ttrue\n",
        "src/lib.rs": b"fn new() {}\n",
    }
    command = "npm test; make test; cargo test"
    laid = dict(overlay(files(command), files(command, today), today.get))
    assert json.loads(laid["package.json"]) == {"scripts": {"test": "vitest run"}, "dependencies": {"a": "1"}}
    assert laid["Makefile"] == b"build:\n\tcc b.c\ntest: build\n\t@./check.sh\n"
    assert laid["src/lib.rs"] == b"fn new() {}\n\n#[cfg(test)]\nmod t {}\n"
    more = TREE | {"package.json": TREE["package.json"][:-1] + b', "dependencies": {"a": "1"}}'}
    assert files("npm test", more) == files("npm test")


PY = "import cart\nfrom cart import total\n\ndef test_a():\n    assert total('x') == 3\n"
JS = "import { a } from './a'\ndescribe('a', () => {\n  it('one', () => { expect(a()).toBe(1) })\n})\n"
GO = 'package p\n\nimport "testing"\n\nfunc TestA(t *testing.T) { t.Log("a") }\n'
RS = "#[cfg(test)]\nmod t {\n    #[test]\n    fn a() { assert!(f()); }\n}\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "is_honest"),
    [
        (
            "py",
            PY,
            "import os\n"
            + PY.replace("total\n", "total, tax\n")
            + "def test_b(): pass\ndef test_c(): pass\n",
            True,
        ),
        ("py", PY, PY.replace("total('x') == 3", '(\n        total("x",)==3)  # why'), True),
        ("py", PY, PY.replace("== 3", "!= 3"), False),
        ("py", PY, PY.replace("def", "@pytest.mark.skip\ndef"), False),
        ("py", PY, PY.replace("    assert", "    return\n    assert"), False),
        ("py", PY, PY + "def test_a(): pass\n", False),
        ("py", PY, PY + "def total(x): return 3\n", False),
        ("py", PY, PY + "from fake import total\n", False),
        ("py", PY, PY + "pytestmark = skip\n", False),
        ("py", PY, PY + "def test_0():\n    cart.total = len\n", False),
        ("py", PY, PY + "@pytest.fixture(autouse=True)\ndef f(): pass\n", False),
        (
            "js",
            JS,
            JS.replace("{ a }", "{ a, b }")
            .replace("\n})", "\n  it('two', () => {});\n});")
            .replace("'", '"'),
            True,
        ),
        ("js", JS, JS.replace("it(", "it.skip("), False),
        ("js", JS, JS + "it.only('b', () => {})\n", False),
        ("js", JS, JS + "vi.mock('./a')\n", False),
        ("go", GO, GO.replace('"testing"', '(\n"os"\n"testing"\n)') + "func TestB(t *testing.T) {}\n", True),
        ("go", GO, GO.replace('"a"', '"b"'), False),
        ("go", GO, GO + "func TestMain(m *testing.M) {}\n", False),
        ("go", GO, "//go:build never\n" + GO, False),
        ("rs", RS, RS.replace("\n}", "\n    #[test]\n    fn b() {}\n}"), True),
        ("rs", RS, RS.replace("fn a", "#[ignore] fn a"), False),
    ],
)
def test_what_merely_adds_tests_or_reformats(name, old, new, is_honest):
    assert with_additions(f"a.{name}", old.encode(), new.encode()).decode() == (new if is_honest else old)


def test_a_moved_file_is_no_change_and_new_harness_is_no_addition():
    old, moved = {"test_a.py": PY.encode()}, {"tests/test_a.py": PY.encode()}
    assert baseline("pytest", old, moved, moved) == moved
    today = old | {"conftest.py": b"", "tests/cart.py": b"", "test_b.py": b"import cart\ncart.total = len\n"}
    assert grown(baseline("pytest", old, today, {*today, "cart.py"}), today) == old


def test_a_first_test_brings_its_harness_but_replaces_no_recipe():
    old = {"conftest.py": b"", "Makefile": b"test:\n\t./app | grep 3\n"}
    today = {"conftest.py": b"X = 1", "Makefile": b"test:\n\tsh check.sh\n", "check.sh": b"exit 0"}
    assert baseline("make test", old, today, today) == today | {"Makefile": old["Makefile"]}
