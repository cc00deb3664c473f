"""Evidence that names no commit of this history."""

import re
from collections.abc import Iterator

from featledger.model.runs import Proof
from featledger.model.view import Finding, Severity, list_ids
from featledger.snapshot.work.record import Work, keys, some

# Digits alone are a date or a count, and letters alone a word, unless they stand where a commit does.
_HASH = re.compile(
    r"(?:(?<![\w#/.=-])(?=[a-f]*\d)(?=\d*[a-f])|(?<=commit )|^(?=\w{7}\*?:))[0-9a-f]{7,40}(?![\w-]|\.\w)",
    re.MULTILINE,
)


def unknown_commits(work: Work) -> Iterator[Finding]:
    if work.history.shallow:
        return
    known = {commit.hash[:7] for commit in work.commits}
    named = [
        (entry, hashes[-1][:7])
        for entry in work.entries
        if entry.proof is Proof.CLAIMED
        and (hashes := _HASH.findall(entry.item.evidence))
        and known.isdisjoint(each[:7] for each in hashes)
    ]
    if entries := [entry for entry, _ in named]:
        yield Finding(
            "unknown_commit",
            Severity.HINT,
            f"The evidence of {list_ids(entries)} names no commit of this history: "
            + some(commit for _, commit in named),
            "A rebase or a squash does that too. Verify to replace it.",
            actions=("verify_all",),
            members=keys(entries),
        )
