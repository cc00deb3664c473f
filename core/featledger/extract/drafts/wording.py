"""An intent in a user's words: a description, and steps that do a thing and expect a thing."""

import re

from featledger.curate.lint.english import add_s
from featledger.curate.lint.linter import wording_faults
from featledger.extract.drafts.intents import Intent
from featledger.extract.drafts.stock import STOCK
from featledger.extract.english import one, plural
from featledger.model.wording import Wording

_ACTORS = {
    "public": "A visitor",
    "user": "A signed-in user",
    "admin": "An admin",
    "technical": "Another program",
}
_SIGN_IN = {"user": ("Sign in",), "admin": ("Sign in as an admin",)}

# By verb: what the actor does, what to do, and what to expect.
_PHRASES = {
    "create": (
        "{adds} {a}",
        "Enter the details of {a} and save",
        "the new {noun} is shown with what was entered",
    ),
    "list": ("sees {all}", "Open the list of {many}", "each existing {noun} is listed"),
    "view": ("views {a}", "Open {a}", "the details of that {noun} are shown"),
    "update": ("edits {a}", "Change {a} and save", "the change is still there after a reload"),
    "delete": ("{deletes} {a}", "Delete {a}", "the {noun} is no longer shown"),
    "open": ("opens the {noun} page{of}", "Open the {noun} page{of}", "its heading and content are shown"),
    "submit": ("submits the {noun} form", "Fill in the {noun} form and submit", "a confirmation is shown"),
    "merge": ("merges two {many}", "Merge two {many}", "one {noun} is left, with the content of both"),
    "follow": ("follows {a}", "Follow {a}", "the {noun} is shown as followed after a reload"),
    "search": ("searches the {many}", "Search the {many} for a word", "only matching {many} are listed"),
    "use": ("can use “{noun}”", "Use “{noun}” with valid input", "its effect is shown"),
    "command": (
        "runs the “{noun}” command",
        "Run the “{noun}” command with valid arguments",
        "it exits with status 0 and prints what it did",
    ),
}
_OTHER = ("{does} {a}", "Choose to {verb} {a}", "the {noun} shows the change after a reload")
_PARTICLES = {"reply": " to", "subscribe": " to", "unsubscribe": " from", "vote": " on", "pay": " for"}
_PURPOSE = re.compile(r"(?!The |An? |This )([A-Z][a-z]+(?<![^s]s))( [^.]{3,70})\.?")  # help in the imperative
_ACRONYM = re.compile(r"\b(?:api|url|csv|pdf|html|json|xml)\b")
DAILY = ("feed", "timeline", "inbox", "cart")  # seldom a table, yet what people come back for
_PEOPLE = ("member", "collaborator", "participant")


def draft(intent: Intent, category: str, doc: str = "") -> tuple[str, tuple[str, ...]]:
    if stock := STOCK.get(intent.verb):
        return stock.description, stock.steps
    values = _blanks(intent, category)
    does, act, expect = (text.format(**values) for text in _PHRASES.get(intent.verb, _OTHER))
    steps = (*_SIGN_IN.get(category, ()), act.replace("their ", "your "), f"Verify that {expect}")
    actor = _ACTORS.get(category, "A user")
    if intent.verb == "command" and category == "technical":
        actor = "A developer"
    description = f"{actor} {does}"
    if intent.verb == "command" and (purpose := _PURPOSE.fullmatch(doc)):
        fuller = f"{actor} runs “{intent.noun}” to {purpose[1].lower()}{purpose[2]}"
        description = description if any(wording_faults(Wording(description=fuller))) else fuller
    # With a rare verb, so short a sentence can read as a label.
    if intent.verb not in _PHRASES and any(wording_faults(Wording(description=description))):
        description = f"{actor} can {values['verb']} {values['a']}"
    return description, steps


def _blanks(intent: Intent, category: str) -> dict[str, str]:
    """What fills the blanks of a phrase."""
    noun = _ACRONYM.sub(lambda word: word[0].upper(), intent.noun or "item")
    if intent.verb == "command":
        noun = intent.noun  # as it is typed
    a, many = one(noun), plural(noun)
    if intent.own or (category == "user" and noun in DAILY):
        a, many = f"their {noun}", f"their {many}"
    elif noun == "user" and category == "user":
        a = "another user"
    link = "to" if intent.verb == "create" else "on" if noun in ("comment", "vote", "review") else "of"
    of = f" {link} {one(intent.parent)}" if intent.parent else ""
    to = _PARTICLES.get(intent.verb, "")
    return {
        "noun": noun,
        "of": of,
        "a": a + of,
        "many": many + of,
        "all": many if intent.own else f"the {many}{of}" if of else f"the list of {many}",
        "verb": intent.verb + to,
        "does": add_s(intent.verb) + to,
        "adds": "adds" if intent.parent else "creates",
        "deletes": "removes" if noun.endswith(_PEOPLE) else "deletes",
    }
