"""What a visitor gets by merely opening the app. Without that, every test fails, whatever it asserts."""

import html
import re
import shlex
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from featledger.process.command import run_command
from featledger.process.temporary import temporary_folder
from featledger.servers.address import ANSWER_SECONDS, Address, page_at
from featledger.testsuites.playwright_setup import installed_browser
from featledger.testsuites.runner import call_of, direct_commands

_SPARE_SECONDS = 2
_BROWSER_SECONDS = 60
_UNSEEN = re.compile(r"<(head|title|script|style|noscript|template)\b.*?</\1>|<[^<>]*>", re.I | re.DOTALL)
_DRAW = """
const fs = require("fs"), { chromium } = require("@playwright/test");
const [url, file, installed] = process.argv.slice(1);
(async () => {
  const isOwn = !process.env.CHROMIUM_PATH && fs.existsSync(chromium.executablePath());
  const browser = await chromium.launch({ executablePath: (!isOwn && installed) || undefined });
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  await page.goto(url);
  await page.waitForLoadState("networkidle", { timeout: 3000 }).catch(() => {});
  fs.writeFileSync(file, await page.innerText("body"));
  await browser.close();
})();
"""


class Opening(NamedTuple):
    """One server's answer at its root."""

    answers: bool = False  # with anything but a server's error
    words: frozenset[str] = frozenset()  # that its page shows
    seconds: float = 0.0

    def is_kept_by(self, other: "Opening", is_older: bool) -> bool:
        """Whether other code still answers, with half of the words. Older code may have a page of its own."""
        shows = 2 * len(self.words & other.words) >= len(self.words) or (is_older and bool(other.words))
        return not self.answers or (other.answers and shows)


class Browser(NamedTuple):
    """The project's own Playwright, for a page that scripts draw."""

    folder: Path
    env: Mapping[str, str]
    cancel: Event

    def text_at(self, url: str) -> str | None:
        with temporary_folder() as folder, suppress(OSError):
            run_command(
                shlex.join(["node", "-e", _DRAW, url, str(folder / "text"), installed_browser()]),
                cwd=self.folder,
                timeout=_BROWSER_SECONDS,
                log=folder / "log",
                cancel=self.cancel,
                on_output=lambda _: None,
                env=self.env,
            )
            return (folder / "text").read_text("utf-8", "replace")
        return None


def browser_folder(command: str) -> str | None:
    """Where the command starts Playwright, from its own folder. None if it does not."""
    calls = ((each.folder, call_of(each)) for each in direct_commands(command))
    return next((folder for folder, call in calls if call and call.runner.name == "playwright"), None)


def opening_of(address: Address, browser: Browser | None, today: Opening | None = None) -> Opening:
    """Other code gets little more time than `today` took."""
    began = time.monotonic()
    status, page = page_at(address, _SPARE_SECONDS + 3 * today.seconds if today else ANSWER_SECONDS)
    seconds = time.monotonic() - began
    if status is None or status >= 400:
        return Opening(status is not None and status < 500, seconds=seconds)
    drawn = browser.text_at(address.url) if browser and "<script" in page.lower() else None
    return Opening(True, words_in(page if drawn is None else html.escape(drawn)), seconds)


def words_in(page: str) -> frozenset[str]:
    """The words that this HTML shows without its scripts."""
    return frozenset(re.findall(r"[^\W\d_]+", html.unescape(_UNSEEN.sub(" ", page)).lower()))
