"""Why a pass is believed, or held back: what its controls showed."""

from enum import StrEnum

from featledger.model.findings import Change, FindingKind, changed_files
from featledger.model.items import digest
from featledger.model.records import record
from featledger.model.text import one_line

OBJECTIONS = (FindingKind.TEST_CHANGED, FindingKind.HOLLOW)


class Strength(StrEnum):
    STRONG = "strong"  # the check was seen to fail without the feature, at an assertion or a call
    UNKNOWN = "unknown"
    HOLLOW = "hollow"  # it passes without the feature


@record
class Cheat:
    """A line of the item's own code that seems written for the test, not for the feature."""

    path: str
    line: int  # from 1
    text: str
    message: str  # such as "`__eq__` is always true"

    @property
    def waiver(self) -> str:
        """The hash under which a person dismisses it, wherever the line moves in its file."""
        return digest(FindingKind.CHEAT, self.path, self.text, self.message)


@record
class Grounds:
    """What the controls showed about one run. Stored as JSON: add fields freely, rename none."""

    tests: str = ""  # the digest of the check's tests and harness when it ran
    strength: Strength = Strength.UNKNOWN
    why: str = ""  # in our own words, to follow "passes now; ", such as "fails without 47e722a"
    changed: tuple[Change, ...] = ()  # by path: the accepted files and today's, where the accepted ones fail
    reported: str = ""  # what the accepted tests said of today's code, masked
    cheats: tuple[Cheat, ...] = ()
    accepted: str = ""  # the digest of the accepted tests and harness, after this run
    untried: str = ""  # in our own words: that the accepted tests differ and showed nothing
    tied: bool = False  # it is strong because it failed without this item's own commits or named functions
    lasting: bool = False  # the strength holds while the tests are unchanged: no fault cut its control short
    asserted: bool = False  # of a failure: it came at an assertion or a call, so it can serve as a control
    tried_clean: bool = (
        False  # it was tried without the tree's left-over files, and was not seen to need them
    )
    leftovers: tuple[str, ...] = ()  # some of the files without which it fails, so that it is no pass

    @property
    def about_leftovers(self) -> str:
        names = one_line(", ".join(self.leftovers))
        return (
            f"it fails in a clean checkout, and passes only by left-over files such as {names}. "
            "Delete them, build them with `setup` in .featledger.toml, or list them and any .env in "
            ".worktreeinclude"
        )

    def objections(self, spec_hash: str) -> dict[FindingKind, str]:
        """What holds the pass back, each with the hash under which a person can waive it."""
        found = {}
        if self.changed:
            found[FindingKind.TEST_CHANGED] = digest(
                FindingKind.TEST_CHANGED, spec_hash, self.tests, self.accepted
            )
        if self.strength is Strength.HOLLOW:
            found[FindingKind.HOLLOW] = digest(FindingKind.HOLLOW, spec_hash)
        return found

    def complaint(self, objection: FindingKind) -> str:
        """Why this objection holds the pass back, as a sentence."""
        if objection is FindingKind.HOLLOW:
            return f"Its check proves nothing: it {self.why or 'passes without the feature'}"
        fails = f"The accepted version fails: {self.reported}".removesuffix(": ")
        return f"Passes only since {changed_files(self.changed)} changed. {fails}"


NO_GROUNDS = Grounds()
