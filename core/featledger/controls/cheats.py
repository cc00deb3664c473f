"""Cheats on the code's side, which pass the other controls. They are found by pattern, so they only warn."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from featledger.controls.own_work import own_work
from featledger.controls.scratch import Scratch
from featledger.controls.trial import Trial
from featledger.git.blame import files_with
from featledger.model.grounds import Cheat, Grounds
from featledger.model.items import Item
from featledger.model.secrets import mask
from featledger.model.text import one_line, shorten
from featledger.project import Project
from featledger.source.functions import functions_around, in_rust_test
from featledger.source.suspects import Suspect, literals, suspects
from featledger.source.trees import language_of, parse_text, read_source
from featledger.store.accepted import is_waived
from featledger.testsuites.file_kinds import is_test_file

_MOST = 10
_LONGEST_LINE = 160


def with_cheats(scratch: Scratch, trials: Sequence[Trial], force: bool) -> list[Grounds]:
    """Each trial's grounds, with the cheats in the item's own work if it passed. It runs no check."""
    root, found = scratch.project.root, []
    for trial in trials:
        cheats: tuple[Cheat, ...] = ()
        if trial.passed and not scratch.cancel.is_set():
            changed = dict(own_work(scratch.project, trial.entry).changed)
            # What was once its own stays so, whichever commit it has gone into since.
            for cheat in trial.entry.grounds.cheats:
                changed[cheat.path] = (*changed.get(cheat.path, ()), *_where_now(root, cheat))
            cheats = _standing(
                scratch.project, list(find_cheats(root, changed, trial.entry.item, trial.check.command))
            )
        found.append(replace(trial.grounds, cheats=cheats))
    return found


def _standing(project: Project, cheats: Sequence[Cheat]) -> tuple[Cheat, ...]:
    """The first few of those that no person has dismissed."""
    if not cheats:
        return ()
    with project.store.reading() as db:
        return tuple(each for each in cheats if not is_waived(db, project.name, each.waiver))[:_MOST]


def find_cheats(
    root: Path, changed: Mapping[str, Sequence[range]], item: Item, command: str
) -> Iterator[Cheat]:
    """The cheats that these lines (from 1) of the product's files have a part in."""
    for name in filter(language_of, changed):
        text = read_source(root / name)
        for suspect in suspects(name, text):
            if not any(
                run.start < suspect.lines.stop and suspect.lines.start < run.stop for run in changed[name]
            ):
                continue
            if not suspect.function or (
                _is_from_a_test(root, suspect, command) and not _is_vocabulary(root, suspect, name, item)
            ):
                yield Cheat(name, suspect.line, _shown(text.split("\n")[suspect.line - 1]), suspect.message)


def _is_from_a_test(root: Path, suspect: Suspect, command: str) -> bool:
    wanted = suspect.given | suspect.answer
    tests = (*_tests_of(root, suspect.function), *[_unquoted(command)] * (suspect.function in command))
    return any(wanted <= literals(text) for text in tests)


def _tests_of(root: Path, function: str) -> Iterator[str]:
    """The text of each test that calls a function, with its table of cases."""
    for name in files_with(root, [function]):
        language = language_of(name)
        if not is_test_file(name) and language != "rust":
            continue
        text = read_source(root / name)
        source = parse_text(name, text)
        if source is None:
            yield _unquoted(text)
            continue
        for word in source.tree.find_all(regex=f"^{re.escape(function)}$"):
            if not (is_test_file(name) or in_rust_test(word)):
                continue
            if around := functions_around(word):
                test = around[-1 if language == "go" else 0]
                holder = test.parent()
                if holder and holder.kind() == "arguments":
                    holder = holder.parent()
                is_table = holder and holder.kind() in ("decorated_definition", "call_expression")
                yield (holder if holder and is_table else test).text()
            elif not any("import" in each.kind() or "declarat" in each.kind() for each in word.ancestors()):
                yield text


def _is_vocabulary(root: Path, suspect: Suspect, name: str, item: Item) -> bool:
    """Whether a branch asks for words that the item or the rest of the product use too, such as a role."""
    wording = "\n".join((item.title, item.description, *item.steps))
    text = read_source(root / name)

    def is_known(word: str) -> bool:
        if re.fullmatch(r"[\d.]+", word):
            return False
        if word in wording or len(re.findall(rf"""["']{re.escape(word)}["']""", text)) > 1:
            return True
        others = files_with(root, [f"'{word}'", f'"{word}"'])
        return any(each != name and language_of(each) and not is_test_file(each) for each in others)

    return bool(suspect.given) and all(map(is_known, suspect.given))


def _unquoted(script: str) -> str:
    """A shell script with its quoted programs laid open too, as in `python -c "..."`."""
    return "\n".join((script, *literals(script)))


def _where_now(root: Path, cheat: Cheat) -> Iterator[range]:
    for number, line in enumerate(read_source(root / cheat.path).split("\n"), 1):
        if _shown(line) == cheat.text:
            yield range(number, number + 1)


def _shown(line: str) -> str:
    return shorten(one_line(mask(line.strip())), _LONGEST_LINE)
