import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "write_docs.py"


@pytest.mark.parametrize("columns", ["40", "200"])
def test_generated_pages_are_current(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    pages = runpy.run_path(str(SCRIPT))["pages"]()
    assert [path.name for path in pages] == ["cli.md", "keys.md", "ledger.schema.json", "config.schema.json"]
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."
