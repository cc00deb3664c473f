"""Which of an item's pictures to show, and beside which steps."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from featledger.model.pictures import Gallery, Picture
from featledger.model.runs import Run, Verdict
from featledger.model.snapshot import Entry
from featledger.store.artifacts import artifacts_of, picture_at, pictures_in

_GOOD = (Verdict.PASS, Verdict.FLAKY)
_UNFINISHED = (None, Verdict.CANCELLED)


def pictures_of(run: Run) -> tuple[Picture, ...]:
    return pictures_in(artifacts_of(run.log))


def galleries(entry: Entry, runs: Sequence[Run]) -> list[Gallery]:
    """The failing run's pictures while it still fails, the last good ones, and a walk-through's or claim's.

    `runs` are the item's, newest first.
    """
    checks = [run for run in runs if not run.by_person and run.verdict not in _UNFINISHED]
    passes = [run for run in checks if run.verdict in _GOOD]
    failures = checks[: checks.index(passes[0])] if passes else checks
    failed = [run for run in failures if run.verdict in (Verdict.FAIL, Verdict.TIMEOUT)]
    found = _newest("Failing", False, failed) or _newest("No verdict", False, failures)
    found += _newest("Last good", True, passes)
    given = tuple(picture_at(Path(path)) for path in entry.screenshots if os.path.isfile(path))
    walks = [run for run in runs if run.by_person]
    walked = walks and any(each.path.parent == artifacts_of(walks[0].log) for each in given)
    if walked and walks[0].verdict is Verdict.FAIL:
        found.insert(0, Gallery("Found broken", False, given, walks[0].started))
        found += _newest("Last good walk-through", True, [run for run in walks if run.verdict in _GOOD])
    elif walked:
        found.append(Gallery("Walk-through", True, given, walks[0].started))
    elif given:
        found.append(Gallery("With the note", True, given, entry.since))
    return found


def _newest(title: str, good: bool, runs: Sequence[Run]) -> list[Gallery]:
    for run in runs:
        if pictures := pictures_of(run):
            return [Gallery(title, good, pictures, run.started)]
    return []


def counterpart(picture: Picture, among: Sequence[Picture]) -> Picture | None:
    """Another run's picture of the same step."""
    same = [each for each in among if _words(each.step) == _words(picture.step)]
    return next((each for each in same if each.path.name == picture.path.name), same[0] if same else None)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
