"""TypeScript tests that run only once they are compiled."""

import json

import pytest

from featledger.model.runs import Cause
from featledger.source.trees import Sources
from featledger.testsuites.check_files import check_files
from featledger.testsuites.faults import what_is_missing
from featledger.testsuites.reasons import cause_of, reason_of
from featledger.testsuites.suite import Suite
from support import feature

TESTS = "describe('cart', () => { it('adds', () => {}); it('sums', () => {}) })"
SOURCE = "src/test/unit/cart.test.ts"
OPTIONS = '{"compilerOptions": {\n// "outDir": "./",\n"outDir": "out", "rootDir": "src"}}'
MISSED = " Exception during run: Error [ERR_MODULE_NOT_FOUND]: Cannot find module '{}' imported from x\n}}"


@pytest.mark.parametrize(
    ("scripts", "config", "command"),
    [
        (
            {"compile": "tsc -p ./", "test:unit": "npm run compile && mocha out/test/unit/**/*.test.js"},
            OPTIONS,
            "npm run compile && npx mocha out/test/unit/cart.test.js",
        ),
        (
            {"pretest": "tsc", "test": "mocha 'dist/**/*.test.js'"},
            '{"compilerOptions": {"outDir": "./dist"}}',
            "npm run pretest && npx mocha dist/test/unit/cart.test.js",
        ),
        ({"test": "tsc && mocha src/test/unit"}, "{}", "npx tsc && npx mocha src/test/unit/cart.test.js"),
        ({"test": "tsc && mocha -r tsx src/**/*.test.ts"}, OPTIONS, f"npx mocha -r tsx {SOURCE}"),
        ({"test": "tsc && mocha out/test/other"}, OPTIONS, f"npx mocha {SOURCE}"),
    ],
)
def test_a_test_is_compiled_where_the_project_does_so(repo, scripts, config, command):
    package = json.dumps({"scripts": scripts})
    files = {"package.json": package, "tsconfig.json": config, SOURCE: TESTS, "src/cart.ts": "export {}"}
    for name, text in files.items():
        repo.write(name, text)
    project = repo.begin(feature("A"))
    suite = Suite(Sources(project, project.read_config()))
    assert suite.command(suite.cases) == command
    assert suite.select(suite.command(suite.cases[:1])) == suite.cases[:1]


def test_the_source_of_a_compiled_test_judges_its_check():
    names = [SOURCE, "src/test/unit/till.test.ts"]
    assert list(check_files("npx mocha out/test/unit/cart.test.js", "", names, lambda _: b"")) == [SOURCE]


def test_typescript_that_node_cannot_load_is_no_failure_of_the_code(tmp_path):
    text = MISSED.format(tmp_path / "cart")
    assert what_is_missing(text, 1, 0, tmp_path) is None
    (tmp_path / "cart.ts").touch()
    assert what_is_missing(text, 1, 0, tmp_path) == "cart.ts needs a TypeScript build or loader"
    unknown = 'TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts" for /p/a.test.ts'
    assert what_is_missing(unknown, 1, 0, tmp_path) == "a.test.ts needs a TypeScript build or loader"


def test_mocha_s_error_while_loading_is_the_reason():
    assert "Cannot find module 'cart'" in reason_of([], MISSED.format("cart"))


def test_a_compiler_s_error_is_no_failed_assertion():
    error = "src/cart.test.ts(2,10): error TS2305: Module '../cart' has no exported member 'add'."
    text = f"> tsc -p ./\n{error}\n  More about it."
    assert (cause_of([], text), reason_of([], text)) == (Cause.LOADING, error)
