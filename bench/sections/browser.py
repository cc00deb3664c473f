"""A recheck of browser items, against one Playwright run of the same tests.

It needs Chromium on PATH, and Playwright in the folder FEATLEDGER_RUNNERS, or else as `make browser` left it.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from unittest.mock import patch

from bench.figures import Figure, interleaved
from bench.programs import commit_all
from bench.run import Run
from bench.sections.sweep import recheck, seconds
from featledger.controls.trial import Trial
from featledger.gate.verification import verify_all
from featledger.model.grounds import Grounds, Strength
from featledger.project import Project, open_project
from featledger.testsuites.playwright_setup import set_up_playwright
from featledger.testsuites.served import servers_of

ITEMS = 10
TARGET = 1.3
PAGE = """<input aria-label="Note"><button>Add</button><ul></ul><script>
document.querySelector("button").onclick = () => document.querySelector("ul").append(
  Object.assign(document.createElement("li"), { textContent: document.querySelector("input").value }));
</script>"""
TEST = """import { expect, test } from "@playwright/test";

test("adds a note", async ({ page }) => {
  const step = (title, body) => test.step(title, async () => {
    await body();
    await test.info().attach("screenshot", { body: await page.screenshot(), contentType: "image/png" });
  });
  await step("Open the page", async () => expect(await (await page.goto("/")).text()).toContain("Note"));
  await step("Type a note", () => page.getByLabel("Note").fill("milk"));
  await step("Click Add and see it", async () => {
    await page.getByRole("button").click();
    await expect(page.getByRole("listitem")).toHaveText("milk");
  });
});
"""


def measure(run: Run) -> Iterator[Figure]:
    libraries = Path(os.environ.get("FEATLEDGER_RUNNERS", ".runners"), "node_modules").absolute()
    if not (libraries / "@playwright/test").exists():
        print("(Playwright is not installed: run `make browser` first)")
        return
    root = run.new_project()
    write_project(root, libraries)
    project = open_project(root)
    first_sweep(project)
    # The plain run finds the app running, while the recheck has to start it.
    with servers_of(project.read_config(), root, Event()) as servers:
        url = f"FEATLEDGER_URL={servers.environment()['FEATLEDGER_URL']}"
        plain = partial(seconds, root, "env", url, "npx", "playwright", "test")
        value, floor = interleaved(run.rounds(3), partial(recheck, root), plain)
    # CPU time would not compare: that of a plain run leaves out the helpers that Chromium orphans.
    yield Figure(f"recheck, {ITEMS} browser items", "s", value, floor, times=TARGET)


def first_sweep(project: Project) -> None:
    """Stores a strength without the controls, which are dear and which no recheck runs."""

    def known(scratch: object, trials: Sequence[Trial], force: bool) -> list[Grounds]:
        return [replace(each.grounds, strength=Strength.STRONG, why="given", lasting=True) for each in trials]

    with patch("featledger.controls.grounds.with_strength", known):
        verify_all(project)


def write_project(root: Path, libraries: Path) -> None:
    (root / "node_modules").symlink_to(libraries)
    (root / "package.json").write_text("{}\n")
    (root / "index.html").write_text(PAGE)
    start = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"
    (root / ".featledger.toml").write_text(f'[[server]]\nname = "web"\nstart = "{start}"\nready = "/"\n')
    (root / "e2e").mkdir()
    items = []
    for n in range(ITEMS):
        (root / f"e2e/thing-{n}.e2e.js").write_text(TEST)
        command = f"npx playwright test e2e/thing-{n}.e2e.js"
        items.append(
            {"id": f"F{n}", "description": f"Thing {n}", "verification": command, "status": "passing"}
        )
    (root / "feature_list.json").write_text(json.dumps({"features": items}, indent=2) + "\n")
    set_up_playwright(open_project(root))
    commit_all(root, "Claims")
