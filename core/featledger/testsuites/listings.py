"""The tests that a runner itself listed in each file, kept for as long as the file's text stays the same."""

import re
from collections.abc import Mapping
from dataclasses import replace

from featledger.model.items import digest
from featledger.source.trees import Sources
from featledger.store.cache import read_cache, write_cache
from featledger.testsuites.cases import HOLE, Case, File
from featledger.testsuites.runner import all_runners

Ids = list[str] | None  # None if the runner did not say


class Listings:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._cache = sources.cache("listings")
        self._known: dict[str, tuple[str, Ids]] = (self._cache and read_cache(self._cache)) or {}

    def is_current(self, file: File) -> bool:
        return file.name in self._known and self._known[file.name][0] == self._stamp(file)

    def is_dead(self, file: File) -> bool:
        """Whether the runner leaves the file out."""
        return self.is_current(file) and self._known[file.name][1] == []

    def remember(self, listed: Mapping[File, Ids]) -> None:
        self._known |= {file.name: (self._stamp(file), ids) for file, ids in listed.items()}
        if self._cache and self._sources.may_cache:
            write_cache(self._cache, self._known, parents=True)

    def correct(self, file: File) -> None:
        """Drops the cases that the runner does not know, and adds those that only it knows."""
        if not self.is_current(file) or (ids := self._known[file.name][1]) is None:
            return
        paths = {id: path for id in ids if (path := all_runners()[file.runner].path_of(id))}
        by_title: dict[str, list[str]] = {}
        for id, path in paths.items():
            by_title.setdefault(" > ".join(path), []).append(id)
        cases, unseen = [], dict(by_title)
        for case in file.cases:
            title = " > ".join(case.path)
            pattern = re.escape(title).replace(HOLE, ".*")
            fits = [t for t in by_title if re.fullmatch(pattern, t, re.DOTALL)] if HOLE in title else [title]
            if own := [id for each in fits for id in by_title.get(each, ())]:
                is_table = len(own) > 1 or HOLE in title
                cases.append(replace(case, about="\n".join([case.about, *own])) if is_table else case)
            for each in fits:
                unseen.pop(each, None)
        generated = (paths[own[0]] for title, own in unseen.items() if title.isprintable())
        file.cases = [*cases, *(Case(file, path, "", "", "", (range(1),)) for path in generated)]

    def _stamp(self, file: File) -> str:
        runner = all_runners()[file.runner]
        return digest(file.launch, runner.settings(self._sources, file), self._sources.text(file.name))
