"""The live page on a phone, light and dark, during a real job. It needs what `make browser` needs."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from job_picture import build
from PIL import Image

from featledger.gate import backlog
from featledger.jobs import control
from featledger.store.job_locks import wait_for_driver
from featledger.testsuites.playwright_setup import installed_browser
from featledger.views.project_row import open_folders
from featledger_web.addresses import with_token
from featledger_web.server import PageServer

PICTURE = Path(__file__).resolve().parents[1] / "screenshots" / "phone.png"
QUESTION = "F5: Should an export include archived notes?"
GAP = 32
SHOOT = """
const { chromium, expect } = require("@playwright/test");
const [url, folder, executablePath] = process.argv.slice(1);
(async () => {
  const browser = await chromium.launch({ executablePath: executablePath || undefined });
  for (const colorScheme of ["light", "dark"]) {
    const viewport = { width: 390, height: 780 };
    const page = await browser.newPage({ viewport, colorScheme, deviceScaleFactor: 1.5 });
    await page.goto(url);
    for (const text of ["3 of 6 proven", "check.py search", "check.py export", "Live"]) {
      await expect(page.locator("body")).toContainText(text, { timeout: 180000 });
    }
    if (colorScheme === "dark") await page.evaluate("scrollTo(0, jobs.offsetTop - 60)");
    await page.screenshot({ path: `${folder}/${colorScheme}.png`, animations: "disabled" });
  }
  await browser.close();
})();
"""


def main(runners: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in (
            "XDG_STATE_HOME",
            "XDG_CONFIG_HOME",
        ):  # the person's own page and notifications are left alone
            os.environ[name] = folder
        project = build(Path(folder) / "notes")
        backlog.add(project, [QUESTION])
        setup = control.setup_for(
            project, agent="python3 agent.py", description="Finish the list", max_cost=5, workers=3
        )
        job = control.create(project, setup)
        control.launch(project, job.number)
        try:
            with closing(PageServer(open_folders([project.root]), print, port=0)) as server:
                words = [with_token(server.local, server.token), folder, installed_browser()]
                subprocess.run(["node", "-e", SHOOT, *words], cwd=runners, check=True)
        finally:
            control.stop(project, job.number)
            wait_for_driver(project.store, job.number)
        with Image.open(f"{folder}/light.png") as light, Image.open(f"{folder}/dark.png") as dark:
            both = Image.new("RGB", (2 * light.width + GAP, light.height), "white")
            both.paste(light)
            both.paste(dark, (light.width + GAP, 0))
    both.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(PICTURE, optimize=True)
    print(f"wrote screenshots/{PICTURE.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
