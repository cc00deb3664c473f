"""Real Chromium, driven through the Playwright that `make browser` installs."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from featledger.testsuites.playwright_setup import installed_browser

_numbers = count()


@contextmanager
def chromium(runners):
    command = ["node", Path(__file__).with_suffix(".cjs"), installed_browser()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = os.environ | {"NODE_PATH": f"{runners}/node_modules"}
    with subprocess.Popen(command, text=True, env=env, **pipes) as process:
        yield process


class Tab:
    def __init__(self, process, width, scheme):
        self._process, self._number, self.scheme = process, next(_numbers), scheme
        self._options = {"viewport": {"width": width, "height": 844}, "colorScheme": scheme}
        self._options |= {"isMobile": width < 600, "hasTouch": width < 600}

    def run(self, code, **values):
        """Runs JavaScript that has `page`, `expect`, `faults` and these values."""
        request = {"tab": self._number, "options": self._options, "code": code, "values": values}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        outcome = json.loads(self._process.stdout.readline())
        assert "error" not in outcome, outcome["error"]
        return outcome["value"]

    def open(self, url):
        self.run("await page.goto(url)", url=url)
        self.shows("#connection", "Live")

    def shows(self, selector, text):
        self.run("await expect(page.locator(selector)).toContainText(text)", selector=selector, text=text)

    def fill(self, label, text):
        self.run("await page.getByLabel(label).fill(text)", label=label, text=text)

    def press(self, name):
        self.run("await page.getByRole('button', { name }).click()", name=name)

    def evaluate(self, expression):
        return self.run("return page.evaluate(expression)", expression=expression)

    def close(self):
        """Gives the script errors and the breaches of the content security policy."""
        return self.run("await page.context().close(); return faults")
