"""Claims that were never built, as far as that can be told without running anything.

One sign is never enough: plans name files that get other names, notes outlive their truth, and agents
commit the ledger apart from the code. So a claim needs two of these against it, and no sign of life:

- its notes begin by saying that it was not done;
- the source files that it names never existed;
- the functions, routes and tests that it names are nowhere in the code;
- the commit that marked it passing brought no code.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from featledger.git.diffs import changed_files
from featledger.git.repository import is_ignored
from featledger.model.config import Config
from featledger.model.errors import GitError
from featledger.model.items import Item
from featledger.model.pacing import paced
from featledger.model.regex import Regex
from featledger.model.runs import Proof
from featledger.model.snapshot import Entry
from featledger.model.text import name_some, one_line, shorten
from featledger.project import Project
from featledger.source.named_files import PATH, PROSE_AND_DATA, NamedFiles, is_about_removal
from featledger.source.paths import resolve

if TYPE_CHECKING:  # `list` asks too, and a sound ledger should not load the replay
    from featledger.history.ownership import Ownership
    from featledger.model.history import History, Revision
    from featledger.snapshot.findings.context import WorkContext

_DENIAL = Regex(
    r"\W*(?:deferred|postponed|descoped|skipped|cancell?ed|abandoned|out[ -]of[ -]scope"
    r"|not (?:yet )?(?:implemented|built|done|started)|won['’]?t ?(?:do|fix|implement))"
    r"(?: yet)?(?:\s*(?:$|[.,;:(\]–—]|- )| (?:to|until|for|because|as|by|per)\b)",
    re.IGNORECASE,
)
_DONE_AFTER_ALL = Regex(
    r"\b(?:already|covered|(?<!not )(?<!yet )(?<!be )(?:implemented|built|done|completed?|verified))\b",
    re.IGNORECASE,
)
_SOURCE = Regex(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|dart|exs?|scala|vue|svelte|s?css)$"
)
# What a build or the feature itself writes, and what belongs to a library.
_NOT_WRITTEN_BY_HAND = Regex(
    r"(?:^|/)(?:dist|build|out|output|target|tmp|generated|node_modules|vendor|\.\w+)/|\.(?:min|gen|d)\.\w+$"
)
_OUTPUT = Regex(
    r"\b(?:generat|scaffold|emit|output|produc|export|download|upload|writes|creates|saves|compil|e\.g\.|example"
    r"|such as)",
    re.IGNORECASE,
)
_SYMBOL = Regex(
    r"\b(?:GET|POST|PUT|PATCH|DELETE) (?P<route>/[\w/{}:<>\[\]-]+)"
    r"|(?<![\w/.-])(?P<name>test_\w+(?![\w.])|[A-Za-z]+(?:_\w+|[a-z][A-Z]\w+)(?=\())"
)
_IDENTIFIER = Regex(r"\b[A-Za-z][a-z0-9]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+\b")


def not_built(
    project: Project, entries: Sequence[Entry], history: "History | None" = None, config: Config | None = None
) -> dict[str, str]:
    """Why each claim that was never built is known to be so, by key. Give all of the ledger's entries."""
    inquiry = _Inquiry(project, entries, history, config or project.read_config())
    try:
        claims = (entry for entry in paced(entries) if entry.proof is Proof.CLAIMED)
        return {entry.key: why for entry in claims if (why := inquiry.why(entry))}
    except GitError:  # without the history, nothing is known never to have existed
        return {}


class _Inquiry:
    """Asks the cheap questions first, so that a sound ledger costs neither a search nor a reading of git."""

    def __init__(
        self, project: Project, entries: Sequence[Entry], history: "History | None", config: Config
    ) -> None:
        self._project, self._entries, self._history, self._config = project, entries, history, config
        self._files = NamedFiles(project, config)
        self._brought_code: dict[str, bool] = {}

    def why(self, entry: Entry) -> str:
        signs = self._with_denial(entry) if _denial(entry.item) else self._without_denial(entry)
        told = "; ".join(signs)
        return f"{told[0].upper()}{told[1:]}." if len(signs) > 1 else ""

    def _with_denial(self, entry: Entry) -> list[str]:
        item = entry.item
        signs = [f"its notes say “{shorten(_denial(item), 60)}”"]
        named = _named_files(item)
        if files := self._missing_files(named):
            signs.append(self._tell_files(files))
        elif symbols := self._missing_symbols(item):
            signs.append(_tell_symbols(symbols))
        elif not all(map(self._files.never_existed, named)):
            return []
        elif (passed := self._pass_of(entry)) and not self._was_denied_before(entry, passed):
            signs.append(f"{passed.commit[:7]} marked it passing, and no commit is its own")
        return [] if self._has_own_commits(entry) else signs

    def _without_denial(self, entry: Entry) -> list[str]:
        item = entry.item
        if not (named := _named_files(item)):
            return []
        from featledger.testsuites.file_kinds import is_test_file

        # A feature can be built without the test that was planned for it.
        if all(map(is_test_file, named)) or is_about_removal(_prose(item)):
            return []
        if not (all(map(self._files.never_existed, named)) and self._sees_all(named)):
            return []
        if any(map(self._is_in_code, _IDENTIFIER.findall(PATH.sub("", _prose(item))))):
            return []
        symbols = self._missing_symbols(item)
        if len(symbols) < len(_named_symbols(item)) or self._has_own_commits(entry):
            return []
        # One missing name may be a script that was run once and thrown away.
        if len(named) + len(symbols) < 2 or self._missing_files(named) != named:
            return []
        signs = [f"it names {self._tell_files(named, 'which ')}"]
        if len(symbols) > 1:
            signs.append(_tell_symbols(symbols))
        if (passed := self._pass_of(entry)) and not self._brings_code(passed):
            signs.append(f"{passed.commit[:7]} marked it passing and changed no code")
        return signs

    def _missing_files(self, names: list[str]) -> list[str]:
        missing = filter(self._files.never_existed, names)
        return [name for name in missing if not (self._work and is_ignored(self._project.root, name))]

    def _tell_files(self, names: list[str], link: str = "") -> str:
        is_whole = self._work and not self._work.history.shallow
        fate = "never existed" if is_whole else "cannot be found"
        return f"{name_some(names, 2)}{', ' if link else ' '}{link}{fate}"

    def _missing_symbols(self, item: Item) -> list[str]:
        return [shown for shown, word in _named_symbols(item).items() if not self._is_in_code(word)]

    def _sees_all(self, names: list[str]) -> bool:
        """Whether such files would be here, and not in another repository or beyond a shallow clone's end."""
        if not self._work or self._work.history.shallow or self._files.exists(".gitmodules"):
            return False
        return all(os.path.splitext(name)[1] in self._suffixes for name in names)

    def _is_in_code(self, word: str) -> bool:
        return _fold(word) in self._code

    def _pass_of(self, entry: Entry) -> "Revision | None":
        from featledger.model.events import EventKind

        passes = self._work.life(entry, EventKind.PASSED) if self._work else []
        return passes[-1][0] if passes else None

    def _brings_code(self, passed: "Revision") -> bool:
        """Whether any code changed since the ledger's previous commit."""
        if passed.commit not in self._brought_code:
            changed = changed_files(self._project.root, passed.commit, self._before(passed).commit)
            self._brought_code[passed.commit] = any(map(self._is_product, changed))
        return self._brought_code[passed.commit]

    def _was_denied_before(self, entry: Entry, passed: "Revision") -> bool:
        """Whether the note is older than the pass, and so may be of the time before the work."""
        from featledger.history.queries import items_at

        assert self._work
        before = self._before(passed)
        items = dict(zip(before.lineages, items_at(self._work.repository, before), strict=False))
        return (old := items.get(self._work.lineages[entry.key])) is not None and bool(_denial(old))

    def _before(self, revision: "Revision") -> "Revision":
        assert self._work
        revisions = self._work.history.revisions
        return next(old for old, new in pairwise((revisions[0], *revisions)) if new is revision)

    def _has_own_commits(self, entry: Entry) -> bool:
        return bool(self._ownership and self._ownership.of(entry.item, self._is_product, False, False))

    def _is_product(self, name: str) -> bool:
        return bool(self._work and self._work.is_code(name)) and not name.endswith(PROSE_AND_DATA)

    @cached_property
    def _work(self) -> "WorkContext | None":
        from featledger.history.replay import replay
        from featledger.snapshot.findings.context import WorkContext

        project = self._project
        if project.repository is None or (head := project.head().commit) is None:
            return None
        history = self._history or replay(
            project.repository, project.name, project.store.cache_folder, head=head
        )
        return WorkContext(
            project.repository, project.name, history, self._entries, self._config.ignore, parse=project.parse
        )

    @cached_property
    def _ownership(self) -> "Ownership | None":
        from featledger.history.ownership import Ownership

        items = [entry.item for entry in self._entries]
        return Ownership(self._work.repository, self._work.history, items) if self._work else None

    @cached_property
    def _suffixes(self) -> set[str]:
        return {os.path.splitext(name)[1] for name in self._files.sources}

    @cached_property
    def _code(self) -> str:
        sources = self._files.sources
        return "\n".join(_fold(sources.text(name)) for name in paced(sources) if _SOURCE.search(name))


def _denial(item: Item) -> str:
    """The note that says of the whole item that it was not done, if there is one."""
    for text in (item.notes, item.evidence):
        if text and _DENIAL.match(text):
            return "" if _DONE_AFTER_ALL.search(f"{item.notes}\n{item.evidence}") else one_line(text)
    return ""


def _prose(item: Item) -> str:
    return "\n".join((item.title, item.description, *item.steps, *item.scope, item.notes, item.evidence))


def _named_files(item: Item) -> list[str]:
    """The source files that the item says it is made of. A bare name may be a library's, like Chart.js."""
    if "/" not in (prose := _prose(item)):
        return []
    lines = (line for line in prose.splitlines() if "/" in line)
    names = (
        resolve("", found[0])
        for line in lines
        for found in PATH.finditer(line)
        if "/" in found[0] and not _OUTPUT.search(line, 0, found.start())
    )
    return [
        name
        for name in dict.fromkeys(names)
        if _SOURCE.search(name) and not name.startswith("..") and not _NOT_WRITTEN_BY_HAND.search(name)
    ]


def _named_symbols(item: Item) -> dict[str, str]:
    """The functions, tests and routes that it names, each with a word that their code would have to hold."""
    symbols = {}
    for found in _SYMBOL.finditer(_prose(item)):
        if found["name"]:
            symbols[found["name"]] = found["name"]
        # Routers join a route from parts, so only its last fixed part is sure to be written out.
        elif parts := re.findall(r"/([\w-]+)", found["route"]):
            symbols[found[0]] = parts[-1]
    return symbols


def _tell_symbols(symbols: list[str]) -> str:
    return f"the code has no {name_some(symbols, 2)}"


def _fold(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")
