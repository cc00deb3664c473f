"""The claims, grouped by what `prove` found."""

import shlex
from collections.abc import Sequence

from rich.text import Text

from featledger.model.proving import NO_TEST, Judged, Outcome, Proving
from featledger.model.text import name_some, one_line, plural, shorten
from featledger.views.labels import OUTCOMES
from featledger_cli.render.console import badge, console, literal, print_pairs

_LONGEST_TITLE = 100
_GROUPS = {
    Outcome.PROVEN: "the test passes, and fails without the item's own code",
    Outcome.GUESS: "a likely test, which counts once you say that it shows the feature",
    Outcome.NO_TEST: "have one written (`prove --write`), or vouch for it (`attest`)",
    Outcome.NOT_BUILT: "`featledger reopen ID` puts it back in line",
    Outcome.FAILING: "the item's own test fails",
}


def print_proving(proving: Proving, with_commands: bool) -> None:
    """The worst comes last, where it stays on the screen. `with_commands` adds those that take a guess."""
    for outcome, meaning in _GROUPS.items():
        if outcome is Outcome.NO_TEST:
            _print_untried([each for each in proving.items if each.is_untried])
        if items := [each for each in proving.having(outcome) if not each.is_untried]:
            label = OUTCOMES[outcome]
            if all(each.needs_eye for each in items):
                meaning = "go through its steps, then `featledger attest` it"
            ending = "es" * (outcome is Outcome.GUESS and len(items) > 1)
            heading = badge(label, f"{len(items)} {label.word}{ending}")
            console.print(Text.assemble(heading, (f": {meaning}", "dim")), soft_wrap=True)
            ids = (literal(f"  {one_line(each.id)}", "bold") for each in items)
            print_pairs([(id, _reason(each, with_commands)) for id, each in zip(ids, items, strict=True)])
            console.print()
    if proving.items:
        count = len(proving.having(Outcome.PROVEN))
        console.print(literal(f"Proven: {count} of {plural(len(proving.items), 'claim')}.", "bold"))


def _print_untried(items: Sequence[Judged]) -> None:
    """One cause often holds up many claims, so each is said once."""
    if not items:
        return
    heading = badge(OUTCOMES[Outcome.GUESS], f"{len(items)} could not be tried")
    console.print(Text.assemble(heading, (": mend the cause, and prove again", "dim")), soft_wrap=True)
    for why in dict.fromkeys(each.why for each in items):
        ids = ", ".join(one_line(each.id) for each in items if each.why == why)
        print_pairs([(Text(), Text.assemble(literal(ids, "bold"), "\n", literal(one_line(why))))])
    console.print()


def _reason(each: Judged, with_commands: bool) -> Text:
    """A command may name dozens of tests, so it is given only where it is to be copied."""
    files = name_some(list(dict.fromkeys(test.file for test in each.tests)), 2) if each.tests else ""
    why = "" if each.why == NO_TEST else each.why  # the group's heading says that
    lines = [": ".join(filter(None, (files, why))), each.second_turn]
    if each.written:
        lines.append("An agent wrote this test. It is not in your tree until taken.")
    elif each.command and with_commands and each.outcome is Outcome.GUESS:
        lines.append("$ " + shlex.join(("featledger", "bind", each.id, "--command", each.command)))
    elif each.command and not each.tests:
        lines.append(f"$ {each.command}")
    details = "".join(f"\n{one_line(line)}" for line in lines if line)
    return Text.assemble(literal(shorten(each.title, _LONGEST_TITLE)), literal(details, "dim"))
