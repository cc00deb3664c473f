"""Dividing a ledger's items among machines that share nothing but the checkout."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from featledger.model.snapshot import Entry
from featledger.testsuites.batch.plain import read_plain


@dataclass(frozen=True, slots=True)
class Shard:
    number: int  # from 1
    of: int

    def keys(self, entries: Sequence[Entry], root: Path) -> set[str]:
        """The keys of this shard's items. States play no part, so a demotion in one shard moves nothing."""
        commands = dict.fromkeys(entry.item.command for entry in entries if entry.item.command)
        by_file = defaultdict(list)
        for command in commands:
            plain = read_plain(command, root)
            by_file[(plain.folder, plain.files[0]) if plain else command].append(command)
        # A test file stays together, unless it alone is more than a fair share.
        share = math.ceil(len(commands) / self.of)
        hands = [group[at : at + share] for group in by_file.values() for at in range(0, len(group), share)]
        loads = [(0, number) for number in range(1, min(self.of, len(hands)) + 1)]
        ours: set[str | None] = {None} if self.number == 1 else set()
        for hand in hands:
            load, number = loads[0]
            heapq.heapreplace(loads, (load + len(hand), number))
            if number == self.number:
                ours.update(hand)
        return {entry.key for entry in entries if entry.item.command in ours}
