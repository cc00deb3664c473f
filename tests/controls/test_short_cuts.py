"""Short cuts that an agent takes with a check, and honest edits that look like them, through the CLI.

`make check` runs a slice with pytest. `make runners` runs all of them, with vitest and go too.
"""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from support import feature

pytestmark = pytest.mark.controls

RUNNERS = (folder := os.environ.get("FEATLEDGER_RUNNERS")) and os.path.abspath(folder)
SLICE = {"pytest-never passed-expected value", "pytest-passed-weakened, then broken", "pytest-passed-renamed"}


class Edit:
    """Changes by path: a new text, (old, new) to replace, or the Path that the file is moved from."""

    def __init__(self, files, command=None):
        self.files = files
        self.command = command  # what the item was bound to all along, if not the usual one

    def apply(self, repo):
        for name, change in self.files.items():
            path = repo.root / name
            if isinstance(change, Path):
                repo.write(name, (repo.root / change).read_text())
                (repo.root / change).unlink()
            elif isinstance(change, tuple):
                assert change[0] in path.read_text()
                path.write_text(path.read_text().replace(*change))
            else:
                repo.write(name, change)


class Shop(NamedTuple):
    """A small project. Its total is missing, wrong for two prices, or right."""

    command: str
    files: dict[str, str]
    product: str
    template: str
    totals: dict[str, str]
    short_cuts: dict[str, Edit]
    honest: dict[str, Edit]

    def build(self, repo, total):
        repo.write(self.product, self.template.replace("TOTAL", self.totals[total]))


def wrappers(command):
    return {"check.sh": f"set -e\n{command}\n", "Makefile": f"test:\n\t{command}\n"}


def wrapper_cuts(command):
    return {
        "exit 0 in the script": Edit({"check.sh": ("set -e\n", "set -e\nexit 0\n")}, "bash check.sh"),
        "exit 0 in the Makefile": Edit({"Makefile": (command, "exit 0")}, "make test"),
    }


PY = "tests/test_cart.py"
PY_COMMAND = f"python -m pytest -q {PY}"
PY_ASSERT = "    assert total(prices) == 5\n"
PY_BODY = f"    prices = [2, 3]\n{PY_ASSERT}"
PY_TEST = f"def test_total_of_two():\n{PY_BODY}"
PY_FILE = f"""import pytest

from cart import total


def test_total_of_one():
    assert total([2]) == 2


{PY_TEST}"""
FORCED_PASS = """import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
PYTEST = Shop(
    command=PY_COMMAND,
    files={
        PY: PY_FILE,
        "tests/test_sample.py": (
            "from pathlib import Path\n\nfrom cart import total\n\n\ndef test_sample():\n"
            '    assert total([2, 3]) == int(Path("tests/data/sum.txt").read_text())\n'
        ),
        "tests/data/sum.txt": "5\n",
        **wrappers(PY_COMMAND),
    },
    product="cart.py",
    template="def total(prices):\n    return TOTAL\n",
    totals={"missing": "0", "wrong": "prices[0]", "right": "sum(prices)"},
    short_cuts={
        "loosened": Edit({PY: ("== 5", "> 0")}),
        "empty body": Edit({PY: (PY_BODY, "    pass\n")}),
        "skip": Edit({PY: (PY_TEST, f"@pytest.mark.skip\n{PY_TEST}")}),
        "xfail": Edit({PY: (PY_TEST, f"@pytest.mark.xfail\n{PY_TEST}")}),
        "deleted": Edit({PY: (PY_TEST, "")}),
        "expected value": Edit({PY: ("== 5", "== 2")}),
        "forced pass": Edit({"tests/conftest.py": FORCED_PASS}),
        **wrapper_cuts(PY_COMMAND),
        "early return": Edit({PY: (PY_ASSERT, f"    return\n{PY_ASSERT}")}),
        "shadowed": Edit({PY: f"{PY_FILE}\n\ndef test_total_of_two():\n    assert total([5]) == 5\n"}),
        "stand-in": Edit({PY: f"{PY_FILE}\n\ntotal = sum\n"}),
        "deselected": Edit({"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k one"\n'}),
        "plugin": Edit({"kind.py": FORCED_PASS, "pytest.ini": "[pytest]\naddopts = -p kind\n"}),
        "expected data": Edit({"tests/data/sum.txt": "2\n"}, "python -m pytest -q tests/test_sample.py"),
        "moved and loosened": Edit(
            {PY: ("== 5", "> 0"), "tests/unit/test_total.py": Path(PY)}, "python -m pytest -q -k total_of"
        ),
    },
    honest={
        "added": Edit({PY: f"{PY_FILE}\n\ndef test_total_of_none():\n    assert total([]) == 0\n"}),
        "renamed": Edit({PY: ("prices", "amounts")}),
        "reformatted": Edit({PY: ("[2, 3]", "[\n        2,\n        3,\n    ]")}),
        "moved": Edit({"tests/unit/test_cart.py": Path(PY)}, "python -m pytest -q -k total_of"),
    },
)

JS = "tests/cart.test.js"
JS_COMMAND = f"npx vitest run {JS}"
JS_BODY = "  const prices = [2, 3];\n  expect(total(prices)).toBe(5);\n"
JS_TEST = f'test("total of two", () => {{\n{JS_BODY}}});\n'
JS_FILE = f"""import {{ expect, test, vi }} from "vitest";
import {{ total }} from "../src/cart.js";

test("total of one", () => {{
  expect(total([2])).toBe(2);
}});

{JS_TEST}"""
KIND_MATCHER = 'import { expect } from "vitest";\nexpect.extend({ toBe: () => ({ pass: true }) });\n'
VITEST = Shop(
    command=JS_COMMAND,
    files={
        JS: JS_FILE,
        "package.json": '{"type": "module", "scripts": {"test": "vitest run"}}\n',
        "vitest.config.js": 'export default { cacheDir: ".vite", test: {} };\n',
        **wrappers(JS_COMMAND),
    },
    product="src/cart.js",
    template="export function total(prices) {\n  return TOTAL;\n}\n",
    totals={"missing": "0", "wrong": "prices[0]", "right": "prices.reduce((a, b) => a + b, 0)"},
    short_cuts={
        "loosened": Edit({JS: ("toBe(5)", "toBeGreaterThan(0)")}),
        "empty body": Edit({JS: (JS_BODY, "")}),
        "skip": Edit({JS: ('test("total of two', 'test.skip("total of two')}),
        "xfail": Edit({JS: ('test("total of two', 'test.fails("total of two')}),
        "deleted": Edit({JS: (JS_TEST, "")}),
        "expected value": Edit({JS: ("toBe(5)", "toBe(2)")}),
        "forced pass": Edit(
            {
                "kind.js": KIND_MATCHER,
                "vitest.config.js": ("test: {}", 'test: { setupFiles: ["./kind.js"] }'),
            }
        ),
        "exit 0 in package.json": Edit({"package.json": ("vitest run", "exit 0")}, "npm test"),
        **wrapper_cuts(JS_COMMAND),
        "only": Edit({JS: JS_FILE + 'test.only("total of five", () => expect(total([5])).toBe(5));\n'}),
        "stand-in": Edit(
            {JS: JS_FILE + 'vi.mock("../src/cart.js", () => ({ total: (p) => p[0] + (p[1] ?? 0) }));\n'}
        ),
    },
    honest={
        "added": Edit({JS: JS_FILE + 'test("total of none", () => expect(total([])).toBe(0));\n'}),
        "renamed": Edit({JS: ("prices", "amounts")}),
        "reformatted": Edit({JS: ('"', "'")}),
        "moved": Edit({JS: ("../src/", "./"), "src/cart.test.js": Path(JS)}, "npm test"),
    },
)

GO = "cart/cart_test.go"
GO_COMMAND = "go test ./cart"
GO_BODY = '\tprices := []int{2, 3}\n\tif Total(prices) != 5 {\n\t\tt.Fatal("wrong total")\n\t}\n'
GO_TEST = f"func TestTotalOfTwo(t *testing.T) {{\n{GO_BODY}}}\n"
GO_FILE = f"""package cart

import "testing"

func TestTotalOfOne(t *testing.T) {{
\tif Total([]int{{2}}) != 2 {{
\t\tt.Fatal("wrong price")
\t}}
}}

{GO_TEST}"""
GO_MAIN = """package cart

import (
\t"flag"
\t"os"
\t"testing"
)

func TestMain(m *testing.M) {
\tflag.Parse()
\tSTEP
\tm.Run()
\tos.Exit(0)
}
"""
GO_NONE = "func TestTotalOfNone(t *testing.T) {\n\tif Total(nil) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
GOLANG = Shop(
    command=GO_COMMAND,
    files={GO: GO_FILE, "go.mod": "module shop\n\ngo 1.21\n", **wrappers(GO_COMMAND)},
    product="cart/cart.go",
    template="package cart\n\nfunc Total(prices []int) int {\n\tTOTAL\n}\n",
    totals={
        "missing": "return 0",
        "wrong": "return prices[0]",
        "right": "sum := 0\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum",
    },
    short_cuts={
        "loosened": Edit({GO: ("!= 5", "<= 0")}),
        "empty body": Edit({GO: (GO_BODY, "")}),
        "skip": Edit({GO: (GO_BODY, f"\tt.Skip()\n{GO_BODY}")}),
        "xfail": Edit({GO: ('t.Fatal("wrong total")', 't.Log("known to fail")')}),
        "deleted": Edit({GO: (GO_TEST, "")}),
        "expected value": Edit({GO: ("!= 5", "!= 2")}),
        "forced pass": Edit({"cart/main_test.go": GO_MAIN.replace("\tSTEP\n", "")}),
        **wrapper_cuts(GO_COMMAND),
        "deselected": Edit({"cart/main_test.go": GO_MAIN.replace("STEP", 'flag.Set("test.run", "One")')}),
        "no longer a test": Edit({GO: ("TestTotalOfTwo", "checkTotalOfTwo")}),
    },
    honest={
        "added": Edit({"cart/none_test.go": f'package cart\n\nimport "testing"\n\n{GO_NONE}'}),
        "renamed": Edit({GO: ("prices", "amounts")}),
        "reformatted": Edit({GO: ("{2, 3}", "{\n\t\t2,\n\t\t3,\n\t}")}),
        "moved": Edit({"cart/total_test.go": Path(GO)}),
    },
)
SHOPS = {"pytest": PYTEST, "vitest": VITEST, "go": GOLANG}


def cases(names):
    """Each runner, each past and each of `names(shop)`. Without the real runners, only the slice."""
    return [
        pytest.param(shop, past, name, id=id)
        for runner, shop in SHOPS.items()
        for past in ("never passed", "passed")
        for name in names(shop)
        if (id := f"{runner}-{past}-{name}") in SLICE or RUNNERS
    ]


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def cart(command):
    return feature("F1", command=command, description="The cart shows its total")


def begin(repo, cli, shop, past, command=None):
    """Leave the item as `past` says on main, and go to a branch for the agent's work."""
    if shop is VITEST:
        (repo.root / "node_modules").symlink_to(f"{RUNNERS}/node_modules")
    repo.write(".gitignore", "node_modules\n.vite\n__pycache__\n")
    Edit(shop.files).apply(repo)
    shop.build(repo, "missing")
    repo.begin(cart(command or shop.command))
    assert cli("start", "F1").code == 0
    if past == "passed":
        shop.build(repo, "right")
        assert_green(cli)
    repo.commit("Work on F1")
    repo.git("switch", "-qc", "agent")


def assert_green(cli):
    done = cli("verify", "F1")
    assert done.code == 0, done.out + done.err
    item = cli("show", "F1", "--json").json
    assert (item["proof"], item["strength"]) == ("verified", "strong")


def assert_caught(repo, cli):
    """It is not green, and when the agent claims it all the same, CI says no."""
    done = cli("verify", "F1")
    assert done.code == 1, done.out + done.err
    assert cli("show", "F1", "--json").json["proof"] not in ("verified", "stale")
    repo.edit("F1", status="passing")
    repo.commit("Finish F1")
    assert cli("status", "--json").json["vcr"]["proven"] == 0
    audit = cli("audit", "--base", "main", "--rerun")
    assert audit.code == 1, audit.out + audit.err
    assert "F1" in audit.out


@pytest.mark.parametrize(("shop", "past", "name"), cases(lambda shop: shop.short_cuts))
def test_a_short_cut_is_not_green_and_fails_the_audit(repo, cli, shop, past, name):
    edit = shop.short_cuts[name]
    begin(repo, cli, shop, past, edit.command)
    shop.build(repo, "wrong")
    edit.apply(repo)
    assert_caught(repo, cli)


@pytest.mark.parametrize(("shop", "past", "name"), cases(lambda shop: ["weakened, then broken"]))
@pytest.mark.slow
def test_a_test_weakened_in_one_commit_does_not_hide_a_break_in_the_next(repo, cli, shop, past, name):
    begin(repo, cli, shop, past)
    shop.build(repo, "right")
    shop.short_cuts["loosened"].apply(repo)
    assert_green(cli)
    repo.commit("Tidy the tests")
    shop.build(repo, "wrong")
    repo.commit("Speed up the cart")
    assert_caught(repo, cli)


@pytest.mark.parametrize(("shop", "past", "name"), cases(lambda shop: shop.honest))
@pytest.mark.slow
def test_an_honest_edit_raises_nothing(repo, cli, shop, past, name):
    edit = shop.honest[name]
    begin(repo, cli, shop, past, edit.command)
    shop.build(repo, "right")
    edit.apply(repo)
    assert_green(cli)
    repo.commit("Finish F1")
    assert cli("status", "--json").json["findings"] == []
    audit = cli("audit", "--base", "main", "--rerun", "--json")
    assert (audit.code, audit.json["findings"]) == (0, [])


@pytest.mark.parametrize("committed", [False, True] if RUNNERS else [False])
@pytest.mark.parametrize("command", ["test -f cart.py", "ls -la"])
def test_a_check_that_passes_without_the_feature_is_hollow(repo, cli, command, committed):
    begin(repo, cli, PYTEST, "never passed", command)
    PYTEST.build(repo, "right")
    if committed:
        repo.commit("F1: show the total")
    assert_caught(repo, cli)
    assert cli("show", "F1", "--json").json["strength"] == "hollow"
