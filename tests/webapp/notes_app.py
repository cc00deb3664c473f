"""A small web app whose prose claims have no commit of their own, and a scripted agent that tests them."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from featledger.history.events import MASS_PASS
from featledger.testsuites.playwright_setup import playwright_setup, set_up_playwright
from support import feature

HERE = Path(__file__).parent
RUNNERS = (folder := os.environ.get("FEATLEDGER_RUNNERS")) and os.path.abspath(folder)
# By id, which is also the name of the test that the agent has ready.
CLAIMS = {
    "add": ("A user can add a note", "Type a note and click Add", "See it in the list"),
    "opens": ("A user can save a note for later", "Add a note", "Reload and see it"),
    "clear": ("A user can clear the notes", "Add a note", "Click Clear and see an empty list"),
    "looks": ("The page feels calm", "Look at it"),
}
# It repairs the app to make its test pass. Its second turn finds its own test there.
AGENT = """\
cat > /dev/null
item=$FEATLEDGER_ITEM
echo $item >> {turns}
test -e {turns}.hold.$item && echo "Reading the app" && sleep 600
test $item = looks && echo "NEEDS AN EYE: calm is a matter of taste" && exit
test -e {folder}/$item{suffix} && echo "APP IS WRONG: clear() empties a copy" && exit
mkdir -p {folder}
cp {ready}/client.* {ready}/$item{suffix} {folder}
test $item = clear && sed 's/notes.copy()/notes/' {app}/server.py > server.py
featledger bind $item --command "{runner} {folder}/$item{suffix}"
"""


class NotesApp:
    def __init__(self, repo, in_browser=False):
        self.repo, self.in_browser, outside = repo, in_browser, repo.root.parent
        self.begun, self._turns = outside / "begun", outside / "turns"
        self._ready = HERE / ("pages" if in_browser else "http")
        self._folder, self._suffix = ("e2e", ".spec.mjs") if in_browser else ("tests", ".sh")
        self._runner = "npx playwright test" if in_browser else "bash"
        shutil.copytree(HERE / "app", repo.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
        self._turns.touch()
        self.settings = f"[env]\nBEGUN = '{self.begun}'\nPICTURE = '{_picture(outside)}'\n"
        server = f"[[server]]\nname = 'web'\nstart = '{sys.executable} -S server.py'\nready = '/'\n"
        repo.write(".featledger.toml", f"{self.settings}\n{server}")
        paths = {"turns": self._turns, "ready": self._ready, "app": HERE / "app"}
        script = AGENT.format(
            folder=self._folder,
            suffix=self._suffix,
            runner=self._runner,
            **{name: shlex.quote(str(path)) for name, path in paths.items()},
        )
        (outside / "agent").write_text(script)
        self.agent = f"sh {outside / 'agent'}"

    def claiming(self, *ids):
        claims = (feature(id, True, description=CLAIMS[id][0], steps=CLAIMS[id][1:]) for id in ids)
        return self.begin(*claims)

    def with_a_check_that_hangs(self):
        """It writes `begun` once it has the page."""
        return self.begin(feature("hangs", True, self.command_of("hangs")))

    def command_of(self, test):
        """It puts the ready tests into the project."""
        shutil.copytree(self._ready, self.repo.root / self._folder)
        return f"{self._runner} {self._folder}/{test}{self._suffix}"

    def turns(self):
        return self._turns.read_text().split()

    def hold(self, id):
        """While this file exists, the agent hangs in that item's turn."""
        return Path(f"{self._turns}.hold.{id}")

    def begin(self, *items):
        if self.in_browser:
            self.repo.write_ledger(*items)
            self.repo.write("package.json", '{"devDependencies": {"@playwright/test": "*"}}\n')
            (self.repo.root / "node_modules").symlink_to(f"{RUNNERS}/node_modules")
            assert not playwright_setup(self.repo.open()).commands, "It needs Playwright and Chromium."
            set_up_playwright(self.repo.open())
        # A commit that marks so many claims is the own work of none.
        self.repo.begin(*items, *(feature(f"F{number}", True) for number in range(MASS_PASS)))
        return self.repo.begin(*items)


def _picture(folder):
    from PIL import Image

    Image.new("RGB", (64, 36), "teal").save(path := folder / "picture.png")
    return path
