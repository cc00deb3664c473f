"""The differences between the ledger's blobs, each worked out once and kept in the cache."""

from featledger.git.objects import Blobs
from featledger.history.cache import Cache
from featledger.history.delta import Delta, compare
from featledger.history.versions import NAME, NOTHING, Version, read_version
from featledger.model.errors import LedgerError

_KEPT_VERSIONS = 8


class Deltas:
    def __init__(self, blobs: Blobs, cache: Cache) -> None:
        self._blobs, self._known = blobs, cache.table("deltas")
        self._versions: dict[str, Version] = {}

    def between(self, old: str | None, new: str) -> Delta | str:
        """The difference between two blobs, or the reason why the new one cannot be parsed."""
        key = f"{old} {new}"
        if key not in self._known:
            before = self._version(old, NOTHING) if old else NOTHING
            try:
                self._known[key] = compare(before.items, self._version(new, before).items)
            except LedgerError as error:
                self._known[key] = error.message
        known = self._known[key]
        return known if isinstance(known, str) else Delta(*known)

    def _version(self, blob: str, earlier: Version) -> Version:
        version = self._versions.pop(blob, None) or read_version(self._blobs.read(blob, NAME), earlier)
        self._versions[blob] = version
        if len(self._versions) > _KEPT_VERSIONS:
            del self._versions[next(iter(self._versions))]
        return version
