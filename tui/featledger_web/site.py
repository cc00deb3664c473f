"""The served projects, and the page that each path shows."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from starlette.exceptions import HTTPException

from featledger.jobs.asking import questions_of_jobs
from featledger.model.errors import FeatledgerError
from featledger.model.jobs import Setup
from featledger.model.pictures import Gallery
from featledger.project import Project
from featledger.snapshot.build import runs_of
from featledger.snapshot.evidence import galleries
from featledger.views.following import Follower
from featledger.watch.watcher import ProjectFolder
from featledger_web import pages, pictures

FIRST_NUMBER = 1
_VIEW = re.compile(r"/p/([0-9]{1,6})(?:/item/(.+))?")
_FIRST_READING_SECONDS = 2


class Site:
    def __init__(
        self,
        folders: Sequence[ProjectFolder],
        may_start: bool,
        changed: Callable[[], object],
        failed: Callable[[str], object],
    ) -> None:
        self.may_start = may_start
        self.followers = {
            number: Follower(folder, changed, failed) for number, folder in enumerate(folders, FIRST_NUMBER)
        }
        self._item_rows = {number: pages.ItemRows() for number in self.followers}
        self.allowed_setups: dict[int, Setup] = {}  # each `[run]` table, as it was when the flag was given
        for number, folder in enumerate(folders if may_start else (), FIRST_NUMBER):
            with suppress(FeatledgerError):  # the page says what is wrong with it
                if folder.project:
                    self.allowed_setups[number] = folder.project.read_config().run

    def follower(self, number: int) -> Follower:
        if number not in self.followers:
            raise HTTPException(404, "This server has no such project.")
        # Right after a start, a page should not go blank, nor a question seem gone.
        self.followers[number].answered.wait(_FIRST_READING_SECONDS)
        return self.followers[number]

    def project(self, number: int) -> Project:
        folder = self.follower(number).folder
        if folder.project is None:
            raise HTTPException(409, folder.problem)
        return folder.project

    def require_page(self, path: str) -> tuple[int, str | None]:
        """The project and the item that a page's path names."""
        view = _VIEW.fullmatch(f"/p/{FIRST_NUMBER}" if path == "/" else path)
        if view is None or int(view[1]) not in self.followers:
            raise HTTPException(404, "There is no such page.")
        return int(view[1]), view[2]

    def page(self, path: str) -> pages.Page:
        if path == "/":
            served = list(map(self._served, self.followers))
            return pages.overview(served) if len(served) > 1 else pages.project(served[0])
        number, key = self.require_page(path)
        one = self._served(number)
        if key is None:
            return pages.project(one)
        project = self.project(one.number)
        address: Callable[[Path], str | None] = partial(pictures.address, one.number, project)
        return pages.item(one, key, _galleries(project, one, key), address)

    def _served(self, number: int) -> pages.Served:
        follower = self.follower(number)
        output = follower.output[-pages.OUTPUT_LINES :]
        row, project = follower.row, follower.folder.project
        asked = questions_of_jobs(project, row.snapshot.jobs) if project and row.snapshot else ()
        questions = [entry for _, entry in asked]
        alone = len(self.followers) == 1
        return pages.Served(number, row, output, self.may_start, alone, questions, self._item_rows[number])


def _galleries(project: Project, served: pages.Served, key: str) -> list[Gallery]:
    entries = served.row.snapshot.entries if served.row.snapshot else ()
    entry = next((each for each in entries if each.key == key), None)
    return galleries(entry, runs_of(project, key)) if entry else []
