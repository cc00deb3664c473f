"""Which of an item's pictures to show, and beside which steps."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from featledger.model.pictures import Gallery, Picture, Shot
from featledger.model.runs import Run, Verdict
from featledger.model.snapshot import Entry
from featledger.store.artifacts import artifacts_of, picture_at, pictures_in

_GOOD = (Verdict.PASS, Verdict.FLAKY)
_UNFINISHED = (None, Verdict.CANCELLED)
_LEAD = re.compile(r"^(?:failed at )?(?:(?:step ?)?\d+ )*")
_NAME_LENGTH = 150  # of a step, that a file's name is sure to hold


class StepShots(NamedTuple):
    key: tuple[str, int]
    number: int | None  # of the item's step; None for a picture that is named after none
    text: str
    shots: tuple[Shot, ...]  # in the order of their galleries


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
        found += _newest("Last attested", True, [run for run in walks if run.verdict in _GOOD])
    elif walked:
        found.append(Gallery("Attested", True, given, walks[0].started))
    elif given:
        found.append(Gallery("With the note", True, given, entry.since))
    return found


def _newest(title: str, good: bool, runs: Sequence[Run]) -> list[Gallery]:
    for run in runs:
        if pictures := pictures_of(run):
            return [Gallery(title, good, pictures, run.started)]
    return []


def last_shots(shown: Sequence[Gallery]) -> tuple[Shot, ...]:
    """The first gallery's last picture. A failing one comes with the last good one, of its step if any."""
    if not shown or not shown[0].pictures:
        return ()
    last = Shot(shown[0], shown[0].pictures[-1])
    good = next((each for each in shown if each.good and each.pictures), None)
    if good is None or last.gallery.good:
        return (last,)
    same = [each for each in good.pictures if _words(each.step) == _words(last.picture.step)]
    return last, Shot(good, (same or good.pictures)[-1])


def pair_steps(steps: Sequence[str], shown: Sequence[Gallery]) -> list[StepShots]:
    """A row for each step, with the pictures that are named after it, then one for each other picture."""
    rows: dict[tuple[str, int], StepShots] = {}
    for number, (key, step) in enumerate(zip(_keys(steps), steps, strict=True), 1):
        rows[key] = StepShots(key, number, step, ())
    for gallery in shown:
        names = [each.step for each in gallery.pictures]
        for key, picture in zip(_keys(names), gallery.pictures, strict=True):
            row = rows.get(key) or StepShots(key, None, picture.step, ())
            rows[key] = row._replace(shots=(*row.shots, Shot(gallery, picture)))
    ending = last_shots(shown)
    return [row._replace(shots=ending) if row.shots == ending[:1] else row for row in rows.values()]


def _keys(names: Sequence[str]) -> Iterator[tuple[str, int]]:
    """Each name's words, and how often they have come up."""
    seen = Counter[str]()
    for words in map(_words, names):
        seen[words] += 1
        yield words, seen[words]


def _words(text: str) -> str:
    return _LEAD.sub("", " ".join(re.findall(r"[^\W_]+", text.casefold())))[:_NAME_LENGTH]
