"""Which edits to a file harm the tests that a command names."""

import pytest

from featledger.snapshot.findings.bound_tests import harms_between
from featledger.testsuites.targets import targets_of
from featledger.testsuites.versions import read_tests

PYTHON = """import pytest

class TestNotes:
    @pytest.mark.parametrize(
        "n", [1, 2]
    )
    def test_add(
        self, n
    ):
        assert add(n) == "one"

    def test_add_many(self):
        assert many()
"""
JAVASCRIPT = """describe("notes", () => {
  it("adds one", async () => {
    expect(add()).toBe(1);
  });
  it(
    "removes one",
    () => {
      expect(remove()).toBe(0);
    },
  );
});
"""
GO = "func TestAdd(t *testing.T) {\n\tcheck(t, 1)\n}\n\nfunc TestAddMany(t *testing.T) {\n\tcheck(t, 2)\n}\n"
RUST = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert!(add());\n    }\n}\n"
SCRIPT = "set -e\ncurl -f $URL/notes\n"
NAMES = {PYTHON: "n.py", JAVASCRIPT: "n.ts", GO: "n.go", RUST: "n.rs", SCRIPT: "n.sh"}
NODE = "pytest 'tests/test_n.py::TestNotes::test_add[1]' -q"


@pytest.mark.parametrize(
    ("command", "text", "old", "new", "harm"),
    [
        (NODE, PYTHON, '== "one"', "", "changed"),
        (NODE, PYTHON, "[1, 2]", "[1]", "changed"),
        (NODE, PYTHON, '"one"', "(\n            'one'  # why\n        )", None),
        (NODE, PYTHON, "many()", "True", None),
        (NODE, PYTHON, "\n", "\r\n", None),
        (NODE, PYTHON, "class ", "@pytest.mark.xfail\nclass ", "skipped"),
        (NODE, PYTHON, "import pytest", "pytestmark = pytest.mark.skip", "skipped"),
        (NODE, PYTHON, "    def test_add_m", "    @pytest.mark.skip\n    def test_add_m", None),
        (NODE, PYTHON, "import pytest", "def helper():\n    pytest.skip()", None),
        (NODE, PYTHON, "class TestNotes:", "class TestNotes(", None),
        (NODE, PYTHON, "class TestNotes:", "class TestNotes:\n    pytestmark = pytest.mark.skip", "skipped"),
        ("npx jest -t 'adds one'", JAVASCRIPT, "describe(", "xdescribe(", "skipped"),
        ("pytest tests/test_n.py", PYTHON, "many()", "many()\n\ndef test_new():\n    assert 1", None),
        ("pytest -k 'add and not many'", PYTHON, "many()", "True", None),
        ("python -m unittest tests.test_n.TestNotes", PYTHON, "test_add_many", "helper", "deleted"),
        ("npx vitest run n.test.ts -t 'notes adds'", JAVASCRIPT, 'it("adds', 'it.skip("adds', "skipped"),
        ("npx jest -t 'removes one'", JAVASCRIPT, 'it("adds', 'it.only("adds', "skipped"),
        ("cd web && npm test -- n.test.ts", JAVASCRIPT, "toBe(0)", "toBeDefined()", "changed"),
        ("npx playwright test --grep=adds", JAVASCRIPT, "toBe(0)", "toBeDefined()", None),
        ("go test ./... -run '^TestAdd$'", GO, "check(t, 1)", "t.Skip()", "skipped"),
        ("go test ./... -run '^TestAdd$'", GO, "check(t, 2)", "t.Skip()", None),
        ("cargo test --lib -- --exact tests::adds", RUST, "#[test]", "#[test]\n    #[ignore]", "skipped"),
        ("bash tests/notes.sh", SCRIPT, "-f ", "", "changed"),
        ("bash tests/notes.sh", SCRIPT, "notes", "notes\ncurl -f $URL/tags", None),
    ],
)
def test_only_the_named_test_counts(command, text, old, new, harm):
    assert old in text
    (target,) = targets_of(command)
    before, after = (read_tests(NAMES[text], each.encode()) for each in (text, text.replace(old, new)))
    assert [each.what for each in harms_between(target, "file", before, after)] == [harm] * bool(harm)


@pytest.mark.parametrize(
    "command", ["pytest", "npm test", "go test ./...", "python app.py", "grep -q x test_a.py"]
)
def test_a_whole_suite_or_the_app_itself_is_no_bound_test(command):
    assert targets_of(command) == []
