"""From raw finds to ranked candidates."""

from collections.abc import Sequence

from featledger.curate.suite import Suite
from featledger.extract.candidate import Candidate, Place
from featledger.extract.english import split_words
from featledger.extract.finds import Entrance, Find
from featledger.extract.identity import key_of


def candidates_of(finds: Sequence[Find], suite: Suite) -> list[Candidate]:
    return [
        Candidate(
            f"A user can {' '.join(split_words(find.handler))}",
            "functional",
            (),
            None,
            (Place(find.file, find.line),),
            False,
            0,
            (key_of(find),),
        )
        for find in finds
        if isinstance(find, Entrance)
    ]
