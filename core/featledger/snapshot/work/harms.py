"""What a file's new version did to the tests that a command names."""

from typing import NamedTuple

from featledger.snapshot.work.outline import Outline, substance
from featledger.snapshot.work.targets import Target


class Harm(NamedTuple):
    what: str  # "deleted", "skipped" or "changed"
    file: str
    test: tuple[str, ...]  # empty for a script
    old: str
    new: str


def harms_between(target: Target, file: str, old: Outline, new: Outline) -> list[Harm]:
    if not old.tests and target.is_file and not target.names:
        return _compare_scripts(target, file, old.text, new.text)
    harms = []
    for path, before in old.tests.items():
        if not target.selects(file, path):
            continue
        after = new.tests.get(path)
        if after is None:
            harms.append(Harm("deleted", file, path, before.text, ""))
        elif new.skips(after) > old.skips(before):
            harms.append(Harm("skipped", file, path, before.text, after.text))
        elif before.text != after.text and substance(before.text) != substance(after.text):
            harms.append(Harm("changed", file, path, before.text, after.text))
    return harms


def _compare_scripts(target: Target, file: str, old: str, new: str) -> list[Harm]:
    """With no tests to tell apart, an added line may be another item's check. A lost one counts."""
    if old and not new:
        return [Harm("deleted", file, (), "", "")]
    kept = {tuple(substance(line)) for line in new.splitlines()} | {()}
    lost = [line for line in old.splitlines() if tuple(substance(line)) not in kept]
    if not lost or target.shared:
        return []
    had = {tuple(substance(line)) for line in old.splitlines()} | {()}
    gained = [line for line in new.splitlines() if tuple(substance(line)) not in had]
    return [Harm("changed", file, (), "\n".join(lost), "\n".join(gained))]
