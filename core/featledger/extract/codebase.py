"""The project's own, hand-written files, as the rule sets see them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from featledger.curate.source import Source, Sources

_VENDORED = re.compile(
    r"(?:^|/)(?:vendor|vendored|third_party|site-packages|dist|__generated__)/|\.(?:min|gen)\.\w+$"
)
_TESTS = re.compile(r"(?:^|/)(?:tests?|spec|__tests__|e2e)/|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$")
_TREES_KEPT = 64  # a tree takes many times its text's memory


class Codebase:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.names = [name for name in sources if not _VENDORED.search(name)]
        self.unparsed: dict[str, str] = {}  # by file, why it was passed over
        self.parse = lru_cache(_TREES_KEPT)(self._parse)

    def text(self, name: str) -> str:
        return self.sources.text(name)

    def files(self, *suffixes: str, mentioning: str = "") -> Iterator[str]:
        """Files of the product, not of its tests. `mentioning` is a regex that spares parsing the rest."""
        wanted = re.compile(mentioning)
        for name in self.names:
            if name.endswith(suffixes) and not _TESTS.search(name) and wanted.search(self.text(name)):
                yield name

    def parsed(self, *suffixes: str, mentioning: str = "") -> Iterator[Source]:
        return filter(None, map(self.parse, self.files(*suffixes, mentioning=mentioning)))

    def _parse(self, name: str) -> Source | None:
        return self.sources.parse(name)
