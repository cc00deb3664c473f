"""Everything we know about one item, in plain words."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from featledger.ledger.other_fields import other_texts
from featledger.model.findings import Finding, FindingKind
from featledger.model.items import State
from featledger.model.reviews import held_alike
from featledger.model.runs import Blame, Run
from featledger.model.snapshot import Entry, Snapshot
from featledger.model.steps import numbered
from featledger.model.text import plural, spaced
from featledger.snapshot.evidence import galleries
from featledger.views.items import belief, cause_of, evidence_caveat, findings_of, note_name
from featledger.views.labels import STANDINGS, roughly_ago
from featledger.views.outcomes import beyond_verdict
from featledger_tui import styles
from featledger_tui.panes.diff_text import describe_diff, describe_test_review
from featledger_tui.panes.item_history import describe_past
from featledger_tui.styles import BAD, BLANK, BUSY, DIM, EDITED, WARN, hint, hints, line, prose
from featledger_tui.widgets.text_pane import Hanging, Paragraph

_FILES_SHOWN = 8
_SHORT_FIELD = 50


def field(name: str, text: Content) -> Hanging:
    return Hanging(Content.styled(f"{name:<9} ", DIM), text)


def numbered_steps(steps: Sequence[str]) -> Iterator[Hanging]:
    digits = len(str(len(steps)))
    for number, step in numbered(steps):
        yield Hanging(Content.styled(f"{number:>{digits}}. ", DIM), prose(step))


def describe_blame(blame: Blame) -> Iterator[Hanging]:
    if blame.commit:
        broke = line(f"broke in {blame.commit[:7]}", f"bold {BAD}")
        age = line(f", {roughly_ago(blame.committed)}" if blame.committed else "", DIM)
        yield field("Blame", broke + " " + line(f"“{blame.subject}”") + age)
    else:
        yield field("Blame", prose(blame.message, WARN))
    if files := list(blame.files):
        rest = len(files) - _FILES_SHOWN
        more = f" and {plural(rest, 'more file')}" if rest > 0 else ""
        yield field("Changed", line(", ".join(files[:_FILES_SHOWN]) + more))


def repeats(finding: Finding, blame: Blame | None) -> bool:
    """Whether the finding says only what the blame says at more length."""
    return bool(blame and blame.commit and blame.commit[:7] in finding.message)


def describe_entry(
    entry: Entry, snapshot: Snapshot, told: Finding | None = None, advice: Sequence[Paragraph] = ()
) -> Iterator[Paragraph]:
    """The item's paragraphs, most important first. The finding `told` is not repeated."""
    item = entry.item
    review = next((review for review in snapshot.reviews if review.key == entry.key and review != told), None)
    if not (review and review.is_test_review):  # the diff needs every line of a small screen
        yield prose(item.title, "bold")
    if entry.blame and told is None:
        yield from describe_blame(entry.blame)
    if review:
        if review.is_test_review:
            yield from describe_test_review(held_alike(review, snapshot))
        else:
            yield Hanging(Content.styled(f"{EDITED} ", f"bold {WARN}"), line(review.message, WARN))
            yield from describe_diff(review)
        if review.kind is FindingKind.HOLLOW:
            yield prose(review.advice)
        if keys := hints(*(hint(name, name) for name in review.actions)):
            yield keys
        if review.is_test_review:
            yield from (BLANK, prose(item.title, "bold"))
    for cheat in findings_of(entry, snapshot) if entry.grounds.cheats else ():
        if cheat.kind is FindingKind.CHEAT and cheat != told:
            yield Hanging(Content.styled("! ", f"bold {WARN}"), line(cheat.message, WARN))
    if item.description != item.title:
        yield prose(item.description)
    yield BLANK
    cause = cause_of(entry, snapshot)
    if cause is None or cause != told:
        why = cause.message if cause and not repeats(cause, entry.blame) else None
        meaning = line(entry.not_built or why or belief(entry) or STANDINGS[entry.standing].meaning, DIM)
        yield Hanging(styles.standing_label(entry).stylize("bold") + "  ", meaning)
        yield BLANK
    yield from _facts(entry, snapshot)
    if item.steps:
        yield BLANK
        yield Content.styled("Steps", DIM)
        yield from numbered_steps(item.steps)
    if advice:
        yield BLANK
        yield from advice
    if item.notes:
        yield BLANK
        yield Content.styled("Notes", DIM)
        yield prose(item.notes)
    yield from _other_fields(entry)
    yield from describe_past(entry, snapshot)


def _other_fields(entry: Entry) -> Iterator[Paragraph]:
    was_short = False
    for name, text in other_texts(entry.item).items():
        is_short = "\n" not in text and len(name + text) < _SHORT_FIELD
        if not (is_short and was_short):
            yield BLANK
        if is_short:
            yield line(f"{name} ", DIM) + " " + line(text)
        else:
            yield from (line(name, DIM), prose(text))
        was_short = is_short


def _facts(entry: Entry, snapshot: Snapshot) -> Iterator[Hanging]:
    item = entry.item
    if entry.holder:
        yield field("In hand", hints(line(str(entry.holder)), hint("run", "shows it at work")))
    if entry.note:
        yield field(note_name(entry), prose(entry.note))
    if item.blocker and item.blocker != entry.note:
        yield field("Blocker", prose(item.blocker))
    if item.command:
        yield field("Command", prose(item.command, BUSY))
        if entry.agent_wrote and not belief(entry):
            yield field("Test", line("An agent wrote it."))
        if item.cwd:
            yield field("Runs in", line(item.cwd))
    elif item.unsure:
        yield field("Unsure", prose(item.unsure, WARN))
        yield field("Command", hints(Content("it could be prose"), hint("bind", "confirms it")))
    elif entry.state is not State.DEPRECATED:
        yield field(
            "Command", hints(Content("none"), hint("bind", "binds one"), hint("attest", "attests it"))
        )
    if run := entry.last_run:
        yield field("In person", _walk(run, entry.note)) if run.by_person else field("Last run", _run(run))
        if run.control:
            yield field("Control", prose(run.control))
    if item.evidence:
        yield field("Evidence", Content.styled(evidence_caveat(entry), WARN) + prose(item.evidence))
    if pictures := galleries(entry, [run] if run else []):
        count = sum(len(each.pictures) for each in pictures)
        yield field("Pictures", hints(Content(f"{count} kept"), hint("pictures", "shows them")))
    if entry.state != entry.standing:
        again = " again" if entry.standing == "regressed" and entry.state is State.ACTIVE else ""
        since = f", {roughly_ago(entry.since)}" if entry.since else ""
        yield field("Ledger", Content.assemble(f"marked {spaced(entry.state)}{again}", (since, DIM)))
    elif entry.since:
        yield field("Since", Content(roughly_ago(entry.since)))
    if item.disagreement:
        yield field("Conflict", line(item.disagreement, WARN))
    if item.dependencies:
        yield field("Needs", _dependencies(entry, snapshot))
    if item.category:
        yield field("Category", line(item.category))
    if item.priority:
        yield field("Priority", line(item.priority))


def _when(run: Run) -> str:
    return roughly_ago(run.started) + (f" on {run.commit}" if run.commit else "")


def _walk(run: Run, note: str) -> Content:
    """A person's walk-through, without its note where that has a field of its own."""
    seen = BLANK if note else Content("\n") + line(run.line)
    return Content.assemble(styles.verdict_label(run.verdict), " by a person, ", (_when(run), DIM), seen)


def _run(run: Run) -> Content:
    if run.running:
        return hints(Content.styled("running now", BUSY), hint("logs", "logs"))
    return Content.assemble(
        styles.outcome_label(run),
        " ",
        line(beyond_verdict(run.verdict, run.line)),
        "\n",
        hints(line(_when(run), DIM), hint("logs", "logs")),
    )


def _dependencies(entry: Entry, snapshot: Snapshot) -> Content:
    wanted = set(entry.item.dependencies)
    known = {other.id: styles.standing_label(other) for other in snapshot.entries if other.id in wanted}
    missing = Content.styled("(not in the ledger)", DIM)
    return Content("\n").join(line(name) + " " + known.get(name, missing) for name in entry.item.dependencies)
