"""What `accept` and `restore` share: choose the edits, show them, ask, and tell the gate."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress

from featledger.gate.approvals import approve_shown, awaiting_approval
from featledger.gate.permissions import require_person
from featledger.model.errors import UnknownItem, UsageError
from featledger.model.findings import Finding, FindingKind
from featledger.model.reviews import reviews_for
from featledger.model.snapshot import Snapshot
from featledger.model.text import one_line, plural
from featledger.project import Project
from featledger.snapshot.build import take_snapshot_for_review
from featledger.views import shapes
from featledger_cli.common import ID_HELP, add_yes, confirm, project_of, telling_of_approvals
from featledger_cli.terminal import can_ask, print_json, tell

Settle = Callable[[Project, Sequence[Finding]], Snapshot]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="*", metavar="ID", help=f"{ID_HELP}; or `config`, or `list`")
    parser.add_argument("--all", action="store_true", help="every edit that waits for review")
    add_yes(parser)


def settle_reviews(args: Namespace, verb: str, done: str, settle: Settle) -> None:
    require_person(f"{verb} an edit")
    if args.all == bool(args.id):
        raise UsageError("Give either an item's id or --all.")
    project = project_of(args)
    snapshot = take_snapshot_for_review(project)
    chosen = [_choose(verb, reference, project, snapshot) for reference in args.id or [None]]
    reviews = list(dict.fromkeys(review for each, _ in chosen for review in each))
    objections = list(dict.fromkeys(objection for _, each in chosen for objection in each))
    deleted = [review for review in reviews if verb == "restore" and review.kind is FindingKind.ADDED]
    if reviews or objections:
        if reviews and not args.yes and can_ask():
            from featledger_cli.render.reviews import print_reviews

            print_reviews(reviews, stderr=True)
        warning = f", deleting {plural(len(deleted), 'added item')}" if deleted else ""
        questions = [f"{verb.title()} {plural(len(reviews), 'edit')}{warning}?"] * bool(reviews)
        questions += [f"{_line(each)} Approve that for `audit`?" for each in objections]
        confirm(args, " ".join(questions))
        with telling_of_approvals(project):
            snapshot = settle(project, reviews) if reviews else snapshot
            snapshot = approve_shown(project, objections) if objections else snapshot
    else:
        about = "" if args.all else f" about {', '.join(args.id)}"
        tell(f"Nothing{about} waits for review.")
    if args.json:
        entry = None
        with suppress(UsageError):  # it may be the config, or an item that is gone
            entry = None if args.all else snapshot.find((reviews and reviews[0].key) or args.id[0])
        print_json(shapes.settled([*reviews, *objections], entry))
    else:
        for review in reviews:
            print(one_line(f"{'Deleted' if review in deleted else done} {review.id}: {review.message}"))
        for objection in objections:
            print(f"Approved {_line(objection)}")
    if deleted:
        tell(f"A copy of what was deleted is in {project.store.deleted_items}.")


def _choose(
    verb: str, reference: str | None, project: Project, snapshot: Snapshot
) -> tuple[Sequence[Finding], Sequence[Finding]]:
    """The reviews to settle, and what else `audit` fails the named item for."""
    if verb != "accept" or reference is None:
        return reviews_for(verb, reference, snapshot), ()
    objections = awaiting_approval(project, reference, snapshot)
    try:
        reviews = reviews_for(verb, reference, snapshot)
    except UnknownItem:
        if not objections:  # a committed removal may be known to git alone
            raise
        reviews = ()
    # Accepting an edit approves it too, which leaves only a demotion.
    return reviews, [each for each in objections if not reviews or each.kind is FindingKind.REGRESSION]


def _line(objection: Finding) -> str:
    return one_line(f"{objection.id or objection.key or 'list'} ({objection.kind}): {objection.message}")
