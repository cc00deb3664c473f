"""Which of the outside edits that wait for a person a verb is about."""

from featledger.model.errors import AmbiguousItem, Refused, StoreError
from featledger.model.findings import Finding, FindingKind
from featledger.model.snapshot import Snapshot

# The config, a replaced list and a recreated store are reviewed like items, under these ids and keys.
CONFIG_KEY = "config"
LIST_KEY = "list"
STORE_KEY = "store"


def reviews_for(verb: str, reference: str | None, snapshot: Snapshot) -> tuple[Finding, ...]:
    """What `accept` or `restore` of one item would settle; with no reference, of everything."""
    if snapshot.store_problem:
        raise StoreError(snapshot.store_problem)
    if reference is None:
        chosen = snapshot.reviews
        if verb == "restore" and any(review.key == LIST_KEY for review in chosen):
            # Taking the new items out would leave an empty list, not the old one.
            chosen = tuple(review for review in chosen if review.kind is not FindingKind.ADDED)
        return tuple(review for review in chosen if verb in review.actions)
    review = _find(reference.strip(), snapshot)
    if review is None:
        return ()
    # An item may wait both for its wording and for what a control found.
    about = tuple(each for each in snapshot.reviews if each.key == review.key and verb in each.actions)
    if not about:
        if review.kind is FindingKind.HOLLOW:
            raise Refused(f"Nothing of {review.id} was changed, so nothing can be restored. {review.advice}")
        raise Refused(f"A whole {review.key} cannot be restored from here. {review.advice}")
    if review.key == LIST_KEY:
        return (review, *(other for other in snapshot.reviews if other.kind is FindingKind.ADDED))
    return about


def held_alike(review: Finding, snapshot: Snapshot) -> tuple[Finding, ...]:
    """The reviews that one look at this one settles: all that wait on the same change of the tests."""
    if not review.is_test_review:
        return (review,)
    return tuple(each for each in snapshot.reviews if each.is_test_review and each.changes == review.changes)


def _find(reference: str, snapshot: Snapshot) -> Finding | None:
    by_key = {review.key: review for review in snapshot.reviews}
    if reference in by_key:
        return by_key[reference]
    # A removed item is in no entry, and another item may have taken its id or its position.
    named = [review for review in snapshot.reviews if (review.id or "").casefold() == reference.casefold()]
    if len({review.key for review in named}) > 1:
        keys = " or ".join(f"{review.key} ({review.kind})" for review in named)
        raise AmbiguousItem(f"{reference!r} is ambiguous: {len(named)} edits are about it. Use {keys}.")
    if named or reference in (CONFIG_KEY, LIST_KEY, STORE_KEY):
        return next(iter(named), None)
    return by_key.get(snapshot.find(reference).key)
