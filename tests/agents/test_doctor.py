"""The doctor on instruction files, links and the ledger."""

import os

import pytest

from featledger.agents.doctor.checks import examine
from support import feature

GOOD = "# Shop\n\n- Run `make check` before each commit.\n- Never edit `db/schema.sql` by hand.\n"
VAGUE = "- Write clean code.\n- Follow best practices.\n- Handle errors properly.\n- Be careful.\n"
GERMAN = "- Schreibe immer sauberen Code und halte die Funktionen klein, best practices gelten.\n"
CHINESE = "- 请保持代码整洁，并且遵循 best practices 的要求。\n"


def filler(lines):
    return "The shop sells tea to the town.\n" * lines


def examined(folder, text, name="AGENTS.md"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return next(part for part in examine(folder).parts if part.title == name)


def grades(part):
    return {check.name: check.grade for check in part.checks}


def test_a_short_good_file_passes_with_no_ledger_and_no_git(tmp_path, cli):
    (tmp_path / "AGENTS.md").write_text(GOOD)
    done = cli("doctor", str(tmp_path), "--json")
    assert (done.code, done.json["red_flags"]) == (0, 0)
    assert [check["grade"] for check in done.json["parts"][0]["checks"]] == ["good"] * 4 + ["skipped"]


@pytest.mark.parametrize(
    ("lines", "word", "grade"),
    [
        (49, "excellent", "good"),
        (50, "acceptable", "good"),
        (100, "acceptable", "good"),
        (101, "trim", "advice"),
        (200, "trim", "advice"),
        (201, "restructure", "red"),
    ],
)
def test_length(tmp_path, lines, word, grade):
    part = examined(tmp_path, GOOD + filler(lines - 4))
    assert (part.checks[0].reason, part.checks[0].grade) == (f"{lines} lines: {word}.", grade)
    assert part.restructure == ("red" in grades(part).values()) == (lines > 200)


def test_vague_rules_are_a_red_flag_even_in_a_short_file(repo, cli):
    repo.write(".cursorrules", "- Write [bold]clean code\x1b[31m.\n" + VAGUE)
    done = cli("doctor")
    assert done.code == 1 and "[bold]clean code" in done.out and "\x1b" not in done.out


def test_three_red_flags_mean_restructure(tmp_path):
    part = examined(tmp_path, "# Shop\n## Style\n" + VAGUE * 15 + "## History\n" + filler(60))
    assert [grades(part)[name] for name in ("priority", "checkable", "pointers")] == ["red"] * 3
    assert [move.to for move in part.moves] == ["docs/style.md", "docs/history.md"]
    assert "save 120 of 123 lines" in part.plan


@pytest.mark.parametrize(
    ("lead", "grade"),
    [
        ("## Hard rules", "good"),
        ("**Non-negotiable:**", "good"),
        ("When two rules conflict, the earlier one wins.", "good"),
        ("You MUST ask first.", "good"),
        ("## 2. Improve error handling (medium priority)", "advice"),
        ("```\n# Hard rules\n```", "advice"),
    ],
)
def test_priority(tmp_path, lead, grade):
    assert grades(examined(tmp_path, f"{lead}\n\n" + "- Use `tea`.\n" * 15))["priority"] == grade


def test_moves_keep_the_hard_rules_and_our_block_and_take_no_page_that_exists(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/api.md").touch()
    block = f"<!-- featledger:begin 1 -->\n## Every session\n{filler(9)}<!-- featledger:end -->\n"
    text = f"# Shop\n## Hard rules\n{filler(20)}## API\n```\n## Code\n```\n{filler(200)}{block}"
    (move,) = examined(tmp_path, text).moves
    assert (move.to, move.first, move.last, move.saves) == ("docs/api-2.md", 23, 226, 203)


@pytest.mark.parametrize("rule", [GERMAN, CHINESE], ids=["german", "chinese"])
def test_other_languages_get_only_the_scores_that_need_no_english(tmp_path, rule):
    found = grades(examined(tmp_path, rule * 120))
    assert (found["priority"], found["checkable"]) == ("skipped", "skipped")
    assert "red" not in found.values()


def test_files_as_people_save_them(tmp_path):
    text = "## Hard rules\n" + VAGUE
    saved = examined(tmp_path, text.replace("\n", "\r\n").encode("utf-8-sig"), "agents.MD")
    assert saved.checks == examined(tmp_path, text, "agents.MD").checks
    [refused] = examined(tmp_path, text.encode("utf-16"), "agents.MD").checks
    assert (refused.grade, refused.reason) == ("red", "It is not UTF-8 text.")


@pytest.mark.parametrize("text", ["@AGENTS.md\n", "# Claude\n\nSee [the rules](AGENTS.md).\n", GOOD, None])
def test_the_same_instructions_are_scored_once(tmp_path, text):
    (tmp_path / "AGENTS.md").write_text(GOOD)
    (tmp_path / "CLAUDE.md").write_text(text) if text else (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [part.title for part in examine(tmp_path).parts if part.lines] == ["AGENTS.md"]


def test_odd_files_give_a_message(tmp_path):
    os.mkfifo(tmp_path / ".cursorrules")
    (tmp_path / "CLAUDE.md").symlink_to("gone.md")
    assert "too large" in examined(tmp_path, "x" * 600_000).checks[0].reason
    assert [part.title for part in examine(tmp_path).parts if "red" in grades(part).values()] == [
        "AGENTS.md",
        "CLAUDE.md",
    ]


def test_a_package_of_a_monorepo_adds_its_own_file(repo):
    repo.write("AGENTS.md", GOOD)
    repo.write("web/AGENTS.md", "[Up](../AGENTS.md)\n\n" + GOOD)
    parts = [part for part in examine(repo.root / "web").parts if part.lines]
    assert [(part.title, grades(part)["links"]) for part in parts] == [
        ("AGENTS.md", "skipped"),
        ("web/AGENTS.md", "good"),
    ]


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("[a](docs/gone.md)", "red"),
        ("[a][b]\n\n[b]: /docs/gone.md", "red"),
        ("See @docs/gone.md.", "red"),
        ("[a](docs/a%20b.md#nowhere)", "advice"),
        ("[a](#nowhere)", "advice"),
        ("[a](<docs/a b.md#set-up-1>) [b](#shop) [c](docs/) [d](mdc:app.py:12) [e](app.py#L1)", "good"),
        ("[a](build/api.md) @build/mine.md", "good"),
        ("[a](https://example.com/x.md) [b](mailto:a@b.md) `[c](gone.md)` [d](url)", "skipped"),
        ("Ask @sam about @types/node, `@gone.md` and @~/mine.md", "skipped"),
    ],
)
def test_links(repo, text, grade):
    repo.write("docs/a b.md", "# Set-up\n# Set `up`\n")
    repo.write("app.py", "")
    repo.write(".gitignore", "build/\n")
    assert grades(examined(repo.root, f"{GOOD}\n{text}\n"))["links"] == grade


@pytest.mark.parametrize(
    ("items", "grade", "said"),
    [
        ([feature("A")], "good", "1 item, well formed"),
        ([feature("A"), feature("A")], "red", "several items"),
        ([feature("A", depends_on=["B"]), feature("B", depends_on=["A"])], "red", "cycle"),
        ([feature("A", "passing", "true")], "red", "cannot fail"),
        ([feature("A", "active"), feature("B", "active")], "advice", "Active at once"),
    ],
)
def test_the_shape_of_the_ledger(repo, items, grade, said):
    repo.write_ledger(*items)
    check = examine(repo.root).parts[1].checks[0]
    assert check.grade == grade and said in check.reason
    assert not (repo.root / ".git/featledger").exists()


def test_a_broken_ledger_or_config_is_a_red_flag_and_a_wrong_path_is_bad_usage(repo, cli):
    repo.write("feature_list.json", "[{")
    repo.write(".featledger.toml", "check =")
    done = cli("doctor", "--json")
    assert (done.code, done.json["red_flags"]) == (1, 2)
    assert [cli("doctor", *args).code for args in (["gone"], ["--ledger", "gone.json"])] == [4, 4]
