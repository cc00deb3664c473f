import re
import runpy
import shlex
from pathlib import Path

import pytest

from featledger_cli.parser import parse
from featledger_cli.verbs import VERBS

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "scripts" / "write_docs.py"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("columns", ["40", "200"])
def test_generated_pages_are_current(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    pages = runpy.run_path(str(SCRIPT))["pages"]()
    assert [path.name for path in pages] == ["cli.md", "keys.md", "ledger.schema.json", "config.schema.json"]
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."


def test_the_manual_is_short():
    generated = runpy.run_path(str(SCRIPT))["pages"]()
    written = [page.read_text(encoding="utf-8") for page in PAGES if page not in generated]
    assert len(written) <= 16
    assert sum(len(text.split()) for text in written) <= 20_000


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r'(?:\]\(|<img src=")(?!\w+:)([^)#"]*)#?([^)"]*)[)"]', prose):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_screenshot_is_shown():
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set((ROOT / "screenshots").iterdir()) - shown == set()


def test_every_command_in_the_manual_parses():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", "")
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    lines += re.findall(r"^ *\$ (.*)", text, re.MULTILINE)
    commands = [re.split(r" [<>|&]", line)[0] for line in lines if line.lstrip().startswith("featledger ")]
    typed = [shlex.split(command, comments=True)[1:] for command in commands]
    verbs = [words for words in typed if words and words[0].isalpha()]
    assert {parse(words).run.__module__.rpartition(".")[2] for words in verbs} == set(VERBS)
