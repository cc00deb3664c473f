"""What ledgers call things. Names and words are compared folded: in any case, with any separator."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from featledger.ledger.field_words import role_by_words
from featledger.model.items import State

_SEPARATORS = re.compile(r"[-_\s]+")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


def names(spaced: str) -> tuple[str, ...]:
    return tuple(map(fold, spaced.split()))


# The names of an item's fields by role, best first.
FIELDS = {
    "id": names("id feature_id story_id task_id slug"),
    "title": names("title name feature summary story task"),
    "description": names("description user_visible_behavior behavior behaviour details desc"),
    "status": names("status state"),
    "passes": names("passes passing passed pass complete completed done"),
    "active": names("in_progress"),
    "started": names("started"),
    "blocked": names("blocked"),
    "deprecated": names("deprecated cancelled canceled"),
    "steps": names(
        "steps acceptance_criteria acceptance criteria tasks verification_steps test_steps test_criteria"
        " success_criteria human_review"
    ),
    "command": names(
        "verification_command verify_command test_command check_command command verification_commands"
        " verify_commands test_commands commands verification_cmd verify_cmd test_cmd cmd verification_script"
    ),
    "verification": names(
        "verification verify validation tests test automated_tests acceptance_tests test_cases quality_gates"
    ),
    "category": names("category area module type phase epic milestone"),
    "priority": names("priority"),
    "dependencies": names("dependencies depends_on deps blocked_by"),
    "evidence": names("evidence latest_evidence"),
    "past_checks": names("verified_via last_verification"),
    "blocker": names("blocker blocked_reason block_reason status_reason"),
    "notes": names("notes note completion_notes implementation_notes leader_notes"),
    "timeout": names("timeout timeout_seconds"),
    "cwd": names("cwd working_directory working_dir workdir work_directory run_in run_from"),
    "scope": names(
        "scope files paths globs touches allowed_files allowed_paths affected_files target_files"
        " files_to_create files_to_modify files_to_change files_to_touch"
    ),
}

STATUS_SPELLINGS = {
    State.PASSING: "passing done completed pass complete passed",
    State.NOT_STARTED: "not_started pending todo planned backlog open queued unstarted",
    State.ACTIVE: "in_progress active",
    State.BLOCKED: "blocked",
    State.FAILING: "failing failed fail",
    State.DEPRECATED: "deprecated superseded cancelled canceled wontfix wont_do abandoned dropped obsolete",
}
STATUS_WORDS = {word: state for state, words in STATUS_SPELLINGS.items() for word in names(words)}

# Words on the scale of P0 to P3.
PRIORITY_WORDS = {"critical": 0, "urgent": 0, "must": 1, "high": 1, "medium": 2, "normal": 2, "should": 2}
PRIORITY_WORDS |= {"low": 3, "could": 3}

ITEM_LISTS = names("features user_stories stories tasks tests items feature_list test_cases requirements")
# These look like items, but only the items inside them count.
GROUP_LISTS = names("phases stages epics milestones waves sprints categories modules groups sections")
LEGENDS = names(
    "status_legend valid_status valid_statuses valid_states states statuses status_values"
    " status_definitions allowed_statuses"
)

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
_ROLES = {name: (role, rank) for role, spellings in FIELDS.items() for rank, name in enumerate(spellings)}

Roles = Mapping[str, tuple[str, ...]]


def roles_of(fields: Mapping[str, Any]) -> Roles:
    """The object's own keys for each role that it has, best first."""
    return _roles(tuple(fields))


@lru_cache(maxsize=1024)
def _roles(keys: tuple[str, ...]) -> Roles:
    roles: dict[str, tuple[str, ...]] = {}
    for (role, _), key in sorted((ranked, key) for key in keys if (ranked := _ranked_role(key))):
        roles[role] = (*roles.get(role, ()), key)
    return roles


def _ranked_role(key: str) -> tuple[str, int] | None:
    if listed := _ROLES.get(fold(key)):
        return listed
    return (role, len(_ROLES)) if (role := role_by_words(key)) else None


def state_of(word: str) -> State:
    return STATUS_WORDS.get(fold(word), State.UNKNOWN)


def as_boolean(value: Any) -> bool | None:
    if isinstance(value, bool):
        return value
    return _BOOLEANS.get(fold(str(value))) if isinstance(value, str | int) else None


def boolean_like(held: Any, value: bool) -> bool | int | str:
    """A boolean in the form of the one that is there: true, "true" or 1."""
    if as_boolean(held) is None or isinstance(held, bool):
        return value
    if not isinstance(held, str):
        return int(value)
    text = str(int(value) if held.isdigit() else value)
    return text.upper() if held.isupper() else text if held.istitle() else text.lower()
