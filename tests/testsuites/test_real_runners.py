"""Each command is given to the real runner, and must run just the tests that it was built for.

Runners that are not installed are skipped. `make runners` installs the JavaScript ones.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from featledger.model.config import Config
from featledger.shell.prose import is_command
from featledger.source.folder import Folder
from featledger.source.trees import Sources
from featledger.testsuites.suite import Suite
from support import Repo

PYTHON = """
import os, unittest
def ran(n):
    with open(os.environ["RAN"], "a") as log:
        log.write(f"{n}\\n")
class Shared:
    def test_shared(self): ran(self.n)
class CartTests(Shared, unittest.TestCase):
    n = 0
    def test_add(self): ran(1)
    def test_add_twice(self): ran(2)
class Other(unittest.TestCase):
    def test_añadir(self): ran(3)
"""
PYTEST = f"""{PYTHON}
import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_add(n): ran(4)
class TestOuter:
    class TestInner:
        def test_deep(self): ran(5)
@pytest.fixture
def test_client(): ran(99)
"""
JAVASCRIPT = r"""
const ran = (n) => fs.appendFileSync(process.env.RAN, `${n}\n`);
describe('cart', () => {
  test('adds', () => { ran(0) });
  test('adds twice', () => { ran(1) });
  describe('when full', () => {
    test("it's $5 (or [more]) | a+b? `x` \"$(id)\"", () => { ran(2) });
    test('-v café/', () => { ran(3) });
  });
});
for (const n of [1, 2]) test(`holds ${n} things`, () => { ran(4) });
"""
SAME_TITLE = "describe('big cart', () => { test('adds', () => { ran(5) }) });"
EACH = "test.each([[1], [2]])('splits %i ways', (n) => { ran(6) });"
GO = """package cart
import ("os"; "testing")
func ran(n string) {
    log, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
    log.WriteString(n + "\\n")
}
func TestMain(m *testing.M) { os.Exit(m.Run()) }
func TestAdd(t *testing.T) { ran("0") }
func TestAddTwice(t *testing.T) { t.Run("inner", func(t *testing.T) { ran("1") }) }
func TestRemove(t *testing.T) { ran("2") }
"""
RUST = """
fn ran(n: &str) {
    let path = std::env::var("RAN").unwrap();
    let mut log = std::fs::OpenOptions::new().append(true).create(true).open(path).unwrap();
    std::io::Write::write_all(&mut log, format!("{n}\\n").as_bytes()).unwrap();
}
"""
FS = "import fs from 'node:fs';"
VITEST = "import { describe, test } from 'vitest';"
PLAYWRIGHT = "import { test } from '@playwright/test'; const describe = test.describe;"

PROJECTS = {
    "pytest": {"tests/my cart/test_cart.py": PYTEST},
    "unittest": {"tests/__init__.py": "", "tests/test_cart.py": PYTHON},
    "jest": {
        "web/package.json": json.dumps({"devDependencies": {"jest": "*"}}),
        "web/(shop)/[id].test.js": f"const fs = require('fs');{JAVASCRIPT}{SAME_TITLE}{EACH}",
    },
    "vitest": {
        "package.json": "{}",
        "(shop)/[id].test.ts": f"{FS}{VITEST}{JAVASCRIPT}{SAME_TITLE}{EACH}",
    },
    "playwright": {
        "package.json": "{}",
        "e2e/(shop)/cart.spec.ts": f"{FS}{PLAYWRIGHT}{JAVASCRIPT}{SAME_TITLE}"
        "test('pays', { tag: '@slow' }, () => { ran(6) }); test('pays late', () => { ran(7) });",
    },
    "node": {"cart.test.mjs": f"{FS}import {{ describe, test }} from 'node:test';{JAVASCRIPT}"},
    "go": {"api/go.mod": "module shop\ngo 1.20\n", "api/cart/cart_test.go": GO},
    "cargo": {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "mod cart;",
        "src/cart.rs": f"#[cfg(test)]\nmod tests {{ {RUST}\n"
        '#[test]\nfn add() { ran("0") }\n#[test]\nfn add_twice() { ran("1") }\n}',
        "tests/pay.rs": f'{RUST}#[test]\nfn works() {{ ran("2") }}\n#[test]\nfn fails() {{ ran("3") }}\n',
    },
}
COUNTS = {"pytest": 6, "unittest": 4, "jest": 7, "vitest": 7, "playwright": 8, "node": 5, "go": 3, "cargo": 4}


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_command_runs_just_the_tests_meant(tmp_path, runner):
    repo = Repo(tmp_path / "app", init=False)
    for name, text in PROJECTS[runner].items():
        repo.write(name, text)
    suite = Suite(Sources(Folder(repo.root, in_git=False), Config()))
    assert [case.file.runner for case in suite.cases] == [runner] * COUNTS[runner]
    choices = [[0], [2, 3][: COUNTS[runner] - 2], *([n] for n in range(3, COUNTS[runner]))]
    choices += [[0, 1]] if runner == "cargo" else [[1, COUNTS[runner] - 1]]
    commands = [suite.command([suite.cases[n] for n in chosen]) for chosen in choices]
    for chosen, command in zip(choices, commands, strict=True):
        assert is_command(command), command
        assert suite.select(command) == [suite.cases[n] for n in chosen], command

    if runner in ("jest", "vitest", "playwright"):
        if not (installed := os.environ.get("FEATLEDGER_RUNNERS")):
            pytest.skip("make runners installs it")
        (repo.root / suite.files[0].folder / "node_modules").symlink_to(
            Path(installed, "node_modules").resolve()
        )
    elif runner in ("node", "go", "cargo") and not shutil.which(runner):
        pytest.skip(f"{runner} is not installed")
    log = tmp_path / "ran"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"RAN": str(log), "PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    for chosen, command in zip(choices, commands, strict=True):
        log.write_text("")
        done = subprocess.run(["bash", "-c", command], cwd=repo.root, env=environment, capture_output=True)
        assert sorted(set(map(int, log.read_text().split()))) == chosen, done
