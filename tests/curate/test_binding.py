import json

import pytest

from featledger.curate.binding.binder import Binder
from featledger.source.trees import MAX_BYTES
from support import feature

ROUTES = '''
# Login

def test_login_redirects_to_dashboard(): ...
def test_wrong_password_is_refused(): ...

# Archive

def test_archived_note_leaves_the_list(): ...
def test_archive_can_be_undone(): ...

# Other

class TestBilling:
    """Covers PAY-7."""
    def test_one(self): ...
    def test_two(self): ...

def test_misc():
    """PAY-70 and PAY-8b"""
'''
VITEST = "import { it } from 'vitest'; it('F1 adds', () => {}); it('removes', () => {})"
PLAIN = "def test_F1(): ..."


def suggested(repo, *items):
    binder = Binder(repo.begin(*items), snapshot := repo.snapshot())
    return [binder.suggest(entry) for entry in snapshot.entries]


def offered(repo, *items):
    return [[each.command for each in found] for found in suggested(repo, *items)]


def item(id, description, **fields):
    return feature(id, "passing", description=description, **fields)


def test_an_item_gets_its_own_part_of_a_shared_file_or_nothing(repo):
    repo.write("test_routes.py", ROUTES)
    archive, export = offered(
        repo,
        item("A", "Archive a note so that it leaves the list", test_file="test_routes.py"),
        item("B", "Export invoices as a spreadsheet", test_file="test_routes.py", steps=["pytest -q passes"]),
    )
    assert archive == [
        "pytest test_routes.py::test_archived_note_leaves_the_list test_routes.py::test_archive_can_be_undone"
    ]
    assert export == []


def test_a_shared_file_is_shared_out_and_a_neighbour_is_told_whose_tests_they_are(repo):
    repo.write("test_routes.py", ROUTES)
    login, archive, bulk = suggested(
        repo,
        item("A", "Login redirects to the dashboard, and a wrong password is refused"),
        item("B", "An archived note leaves the list, and it can be undone"),
        item("C", "Zip archive download of invoices"),
    )
    assert [[case.name for case in found[0].cases] for found in (login, archive)] == [
        ["test_login_redirects_to_dashboard", "test_wrong_password_is_refused"],
        ["test_archived_note_leaves_the_list", "test_archive_can_be_undone"],
    ]
    assert [[each.rival for each in found] for found in (login, archive, bulk)] == [[None], [None], ["B"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("用户可以归档笔记", "导出发票为表格"),
        ("ノートをアーカイブする", "請求書を出力する"),
        ("노트를 보관한다", "청구서를 내보낸다"),
        ("Архивировать заметку", "Выгрузить счета"),
        ("नोट संग्रह करें", "बिल भेजें"),
        ("เก็บบันทึกถาวร", "ส่งออกใบแจ้งหนี้"),
    ],
)
def test_any_language(repo, one, other):
    repo.write("test_all.py", f"def test_x():\n    '{one[:-1]}'\n\ndef test_y():\n    '{other[:-1]}'\n")
    found = offered(repo, item("A", one), item("B", other))
    assert found == [["pytest test_all.py::test_x"], ["pytest test_all.py::test_y"]]


def test_the_tests_that_its_own_commit_wrote_need_no_words_in_common(repo):
    repo.write("test_all.py", old := "def test_old(): ...\n")
    repo.begin(feature("A", description="归档笔记"))
    repo.write("test_all.py", f"{old}def test_new(): ...\n")
    [[found]] = suggested(repo, item("A", "归档笔记"))
    assert (found.command, found.stated) == ("pytest test_all.py::test_new", True)


def test_a_file_that_only_one_item_names_needs_no_words_in_common(repo):
    repo.write("test_routes.py", ROUTES)
    assert offered(repo, item("A", "归档笔记", evidence="见 test_routes.py")) == [["pytest test_routes.py"]]


def test_an_id_counts_only_when_whole(repo):
    repo.write("test_routes.py", ROUTES)
    seven, eight = suggested(repo, item("PAY-7", "Charge a card"), item("PAY-8", "Refund a card"))
    assert (seven[0].command, seven[0].stated) == ("pytest test_routes.py::TestBilling", True)
    assert not any(found.stated for found in eight)


@pytest.mark.parametrize(
    "step", ["Verify: test_misc passes", "Run `pytest test_routes.py -k misc` and see it pass; touch x"]
)
def test_what_the_steps_name_comes_first(repo, step):
    repo.write("test_routes.py", ROUTES)
    [found] = offered(repo, item("A", "Archive a note", steps=["Open it", step]))
    assert found[0] == "pytest test_routes.py::test_misc"


def test_the_commit_that_passed_it_breaks_a_tie(repo):
    repo.write("a/test_search.py", "def test_finds_by_tag(): ...")
    repo.begin(feature("A", description="Search finds by tag"))
    repo.write("b/test_search.py", "def test_finds_by_tag(): ...")
    [found] = offered(repo, item("A", "Search finds by tag"))
    assert found == ["pytest b/test_search.py", "pytest a/test_search.py"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"test_a.py": PLAIN, "uv.lock": ""}, "uv run pytest test_a.py"),
        ({"test_a.py": f"\ufeff{PLAIN}\r\n", "poetry.lock": ""}, "poetry run pytest test_a.py"),
        ({"test_a.py": PLAIN, ".venv/bin/python": ""}, ".venv/bin/python -m pytest test_a.py"),
        ({"api/test_a.py": PLAIN, "api/pyproject.toml": ""}, "cd api && pytest test_a.py"),
        (
            {"shop/tests.py": f"class A(TestCase):\n  {PLAIN}", "manage.py": ""},
            "python3 manage.py test shop.tests",
        ),
        ({"a.test.ts": VITEST}, "npx vitest run a.test.ts -t 'F1 adds'"),
        ({"a.test.ts": VITEST, "yarn.lock": ""}, "yarn vitest run a.test.ts -t 'F1 adds'"),
        (
            {"web/a.test.ts": VITEST, "web/package.json": "{", "pnpm-lock.yaml": ""},
            "cd web && pnpm exec vitest run a.test.ts -t 'F1 adds'",
        ),
        (
            {
                "a.test.js": "it('F1', () => {})",
                "package.json": json.dumps({"scripts": {"test": "TZ=UTC jest --config ci.js --watch"}}),
            },
            "TZ=UTC npx jest --config=ci.js a.test.js",
        ),
        (
            {
                "a.test.ts": "import test from 'node:test'; test('F1', () => {})",
                "package.json": json.dumps({"scripts": {"test": "node --import tsx --test *.test.ts"}}),
            },
            "node --import tsx --test a.test.ts",
        ),
    ],
)
def test_the_projects_own_way_of_running_tests(repo, files, command):
    for name, text in files.items():
        repo.write(name, text)
    assert offered(repo, item("F1", "Pay"))[0][0] == command


def test_ignored_huge_and_broken_files_are_skipped_and_nothing_is_run(repo):
    repo.write(".gitignore", "old/\n")
    repo.write("old/test_a.py", PLAIN)
    repo.write("test_huge.py", f"{PLAIN}\n#{'x' * MAX_BYTES}")
    repo.write("test_broken.py", f"{PLAIN}\ndef ((:")
    repo.write("test_binary.py", bytes(range(256)))
    repo.write("test_good.py", f"open({str(repo.root / 'ran')!r}, 'w')\n{PLAIN}")
    assert offered(repo, item("F1", "Pay")) == [["pytest test_good.py"]]
    assert not (repo.root / "ran").exists()


def test_counting_what_a_command_selects(repo):
    repo.write("tests/test_routes.py", ROUTES)
    repo.write("web/a.test.ts", VITEST)
    repo.write("web/package.json", json.dumps({"scripts": {"test": "vitest run"}}))
    binder = Binder(repo.begin(feature("A")), repo.snapshot())
    counts = {
        "pytest -q": 7,
        "uv run pytest ./tests/test_routes.py::TestBilling": 2,
        "pytest tests -k 'archive and not undone'": 1,
        "pytest tests/test_gone.py": 0,
        "cd web && npm test -- -t adds": 1,
        "pytest -m slow": None,
        "pytest $FILES": None,
        "pytest -k '('": None,
        "pytest 'open": None,
        "npx vitest run -t '(a+)+$'": None,
        "go test ./...": None,
        "make test": None,
        "": None,
    }
    assert {command: binder.count_tests(command) for command in counts} == counts
    assert binder.test_count == 9


def test_the_command_line_suggests_and_writes_nothing(repo, cli):
    repo.write("test_routes.py", ROUTES)
    repo.begin(
        item("PAY-7", "Charge [bold]a card\x1b[2J"),
        feature("B", command="pytest test_routes.py"),
        feature("C", "deprecated"),
        feature("D"),
    )
    rows = cli("bind", "--suggest", "--read-only", "--json").json
    assert [(row["id"], bool(row["suggestions"])) for row in rows] == [("PAY-7", 1), ("B", 0), ("D", 0)]
    assert rows[0]["suggestions"][0].keys() >= {"command", "file", "test", "score"}
    assert cli("bind", "--suggest", "PAY-7", "--json").json == rows[:1]
    text = cli("bind", "--suggest").out
    assert "$ pytest test_routes.py::TestBilling" in text
    assert (text.count("found no test"), "[bold]" in text, "\x1b" in text) == (1, True, False)
    assert repo.git("status", "--porcelain") == ""


def test_a_suggestion_is_taken_by_its_number(repo, cli):
    repo.write("tests/test_archive.py", "def test_user_archives_a_note():\n    assert archive()\n")
    repo.begin(feature("A", description="A user archives a note"))
    (best,) = cli("bind", "--suggest", "A", "--json").json[0]["suggestions"]
    assert [cli("bind", "A", "--take", number).code for number in "02"] == [4, 4]
    assert cli("bind", "A", "--take", "1", "--yes", "--json").json["command"] == best["command"]


@pytest.mark.parametrize(
    "words", ["A", "--command pytest", "--suggest --yes", "--suggest Z", "A --suggest --command pytest"]
)
def test_bad_usage(repo, words, cli):
    repo.begin(feature("A"))
    assert cli("bind", *words.split()).code == 4


@pytest.mark.parametrize(
    ("mention", "first"),
    [
        ('"""For CH-2."""\ndef test_fields(): ...', "test_chunking.py"),
        ("def test_CH_2_fields(): ...", "test_models.py"),
    ],
)
def test_the_items_own_file_comes_before_a_comment_that_mentions_its_id(repo, mention, first):
    repo.write("test_models.py", mention)
    repo.write("test_chunking.py", "def test_chunks_overlap(): ...")
    (found,) = suggested(repo, item("CH-2", "Chunks overlap", test_file="test_chunking.py"))
    assert found[0].file == first


@pytest.mark.parametrize(
    ("step", "is_run"),
    [("Configure vitest in the project", False), ("Run vitest in CI", False), ("Run `npx vitest in`", True)],
)
def test_a_sentence_about_a_runner_is_no_filter(repo, step, is_run):
    repo.write("package.json", '{"devDependencies": {"vitest": "1"}}')
    repo.write("index.test.ts", VITEST)
    repo.write("other.test.ts", VITEST)
    (found,) = suggested(repo, item("A", "Set up unit tests", steps=[step]))
    assert any((each.why, each.tests) == ("its steps run these tests", 2) for each in found) is is_run
