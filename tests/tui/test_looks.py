"""Four pictures hold the looks. After a change that you meant, renew them and look at them:

FEATLEDGER_RENEW=1 .venv/bin/pytest tests/tui/test_looks.py
"""

import difflib
import html
import os
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

from featledger.gate.auto_check import set_auto_check
from featledger.gate.verification import verify
from featledger_tui import session
from support import feature

PICTURES = Path(__file__).with_name("pictures")
NOW = 1_000_000_000


@pytest.fixture
def shop(repo, monkeypatch):
    """Its clock stands still, and with it go the commit's hash and every age."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        patch.setattr(time, "time", lambda: float(NOW))
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_DATE", f"{NOW - 7200} +0000")
        # The times of files come from the kernel's clock.
        loaded = session.Session._loaded
        patch.setattr(
            session.Session,
            "_loaded",
            lambda self, shown: loaded(self, replace(shown, last_activity=NOW - 12)),
        )
        repo.write("progress.md", "# Progress\n\n## 2001-09-08 The cart\n\nCarts work. Paying is next.\n")
        repo.write("BACKLOG.md", "- [ ] Question: do gift cards expire?\n")
        steps = ["Open the cart", "Pay by card", "See the receipt"]
        project = repo.begin(
            feature(
                "F1", "passing", "test -s BACKLOG.md", description="A user fills a cart", evidence="seen"
            ),
            feature("F2", "passing", description="A user pays by card", steps=steps),
            feature("F3", "active", description="A user gets a refund"),
            feature("F4", "blocked", description="A user pays by gift card"),
            feature("F5", "failing", description="A user prints a receipt"),
            feature("F6", command="true", description="A user tracks a parcel"),
        )
        verify(project, "F1")
        set_auto_check(project, False)
        yield project
    time.tzset()


def picture(person):
    # Style classes are named by a checksum of the content; a fixed name keeps diffs small.
    return re.sub(r"terminal-\d+", "t", person.app.export_screenshot(title=""))


def words(svg):
    return [html.unescape(text) for text in re.findall(r">([^<]+)</text>", svg)]


@pytest.mark.parametrize(
    ("name", "theme", "size", "keys", "last_to_come"),
    [
        ("features", "dark", (140, 40), "j", "list created"),
        ("findings", "light", (80, 24), "2", "─ Findings ─"),
        ("attest", "dark", (80, 24), "jW f", "Step 2 failed"),
        ("question", "light", (80, 24), "3D", "Why not?"),
    ],
)
async def test_the_looks(shop, workbench, monkeypatch, tmp_path, name, theme, size, keys, last_to_come):
    monkeypatch.setenv("TEXTUAL_THEME", f"featledger-{theme}")
    kept = PICTURES / f"{name}.svg"
    async with workbench(shop, size=size) as person:
        await person.until(lambda: person.app.main.snapshot.timeline and person.app.main.snapshot.notes_read)
        await person.until(lambda: person.deck.features.advice)
        await person.type(keys)
        await person.sees(last_to_come)
        if os.environ.get("FEATLEDGER_RENEW"):
            await person.pilot.pause(1)  # there is no picture yet to wait for
            kept.write_text(picture(person), encoding="utf-8")
        wanted = kept.read_text(encoding="utf-8")
        try:
            await person.until(lambda: picture(person) == wanted)
        except pytest.fail.Exception:
            (now := tmp_path / kept.name).write_text(picture(person), encoding="utf-8")
            changes = "\n".join(difflib.unified_diff(words(wanted), words(picture(person)), lineterm="", n=1))
            pytest.fail(
                f"{now} differs from {kept}.\n{changes or 'Only the styles differ.'}\n{__doc__}", False
            )
