"""The pages of help that argparse cannot lay out, and the advice for a mistyped word."""

import difflib
import shutil
import textwrap
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterable, Sequence

from featledger_cli.verbs import GROUPS, USUAL, VERBS

_OVERVIEW = """\
usage: featledger [DIR ...]        open the workbench on one project or several
       featledger VERB [options]   add --json for a script

featledger shows what a coding agent claimed, and what is really true.

{usual}

other verbs:
{others}

featledger help VERB   gives a verb's options and examples
featledger help all    says what each verb does
featledger version     shows the version"""


def overview() -> str:
    """The usual verbs, and only the names of the others, so that it fits 80 by 24."""
    others = ", ".join(sorted(VERBS.keys() - set(USUAL)))
    return _OVERVIEW.format(usual=_verbs(USUAL), others=_filled(others, "  "))


def every_verb() -> str:
    blocks = (f"{title.lower()}:\n{_verbs(verb.name for verb in verbs)}" for title, verbs in GROUPS.items())
    return "\n\n".join([*blocks, "`featledger help VERB` gives a verb's options and examples."])


def describe_actions(parser: ArgumentParser, words: Sequence[str]) -> None:
    """Has a verb's help list its actions, or be about the one that `words` name."""
    if not (actions := parser.get_default("actions")):
        return
    operand = next(each for each in parser._actions if each.dest == "words")
    operand.help = SUPPRESS
    if name := next((word for word in words if word in actions), None):
        parser.usage = " ".join(filter(None, [parser.prog, name, actions[name].usage, "[options]"]))
        parser.description = _filled(actions[name].meaning, "")
        examples = [line for line in (parser.epilog or "").splitlines() if f"{parser.prog} {name}" in line]
        parser.epilog = "\n".join(["examples:", *examples]) if examples else None
        return
    rows = (_row(name, action.meaning) for name, action in actions.items())
    parser.usage = f"{parser.prog} [ACTION ...] [options]"
    default = _filled(f"{parser.get_default('no_action')}.", "")
    more = f"`featledger help {parser.prog.split()[-1]} ACTION` shows what an action takes."
    parser.description = "\n".join([parser.description or "", default, "", "actions:", *rows, "", more])


def no_such_verb(word: str, what: str = "neither a verb nor a folder") -> str:
    likely = _likely(word, [*VERBS, "help", "version"])
    advice = f"Did you mean `featledger {likely}`?" if likely else "`featledger --help` lists the verbs."
    return f"{word!r} is {what}. {advice}"


def mistyped_flag(parser: ArgumentParser, words: Sequence[str], *, has_verb: bool) -> str:
    """Names the first unknown flag that is like a known one, or is a verb written as a flag."""
    known = {flag.lstrip("-"): flag for flag in parser._option_string_actions if flag.startswith("--")}
    if not has_verb:
        known = {name: f"featledger {name}" for name in VERBS} | known
    for word in words[: words.index("--")] if "--" in words else words:
        flag = word.partition("=")[0]
        is_unknown = flag.startswith("-") and flag not in parser._option_string_actions
        if is_unknown and (likely := _likely(flag.lstrip("-").replace("_", "-"), list(known))):
            return f"`{parser.prog}` has no option {flag}. Did you mean `{known[likely]}`?"
    return ""


def _likely(word: str, names: Sequence[str]) -> str | None:
    word = word.lower()
    begun = [name for name in names if len(word) > 2 and name.startswith(word)]
    close = difflib.get_close_matches(word, begun or names, n=1, cutoff=0 if begun else 0.65)
    return close[0] if close else None


def _verbs(names: Iterable[str]) -> str:
    return "\n".join(_row(name, VERBS[name].summary) for name in names)


def _row(name: str, meaning: str) -> str:
    return _filled(meaning, f"  {name:<12}")


def _filled(text: str, lead: str) -> str:
    width = min(100, max(40, shutil.get_terminal_size().columns))
    return textwrap.fill(
        text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )
