"""JSON Schemas, for editors and CI. The readers take more spellings than these, and do not use them."""

from typing import Any

from featledger.ledger.vocabulary import STATUS_SPELLINGS

Schema = dict[str, Any]

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_TEXT: Schema = {"type": ["string", "null"]}
_TEXTS: Schema = {"type": ["array", "string", "null"], "items": {"type": "string"}}
_NAME: Schema = {"type": ["string", "integer"]}
_LISTS = ("features", "userStories", "stories", "tasks", "tests", "items", "requirements")


def ledger_schema() -> Schema:
    items = {"type": "array", "items": {"$ref": "#/$defs/item"}}
    return {
        "$schema": _DRAFT,
        "title": "Feature ledger",
        "description": "A list of items, alone or under one of its usual names. Other fields are kept.",
        "anyOf": [
            items,
            *({"type": "object", "required": [name], "properties": {name: items}} for name in _LISTS),
        ],
        "$defs": {"item": _item()},
    }


def _item() -> Schema:
    words = [word for spelt in STATUS_SPELLINGS.values() for word in spelt.split()]
    fields: dict[str, tuple[Schema, str]] = {
        "id": (_NAME, "Unique in the list. Without one, an item is named by its position, as @N."),
        "title": (_TEXT, "A short name for the item's row."),
        "description": (_TEXT, "What a user can do once the item is finished."),
        "status": (
            {"enum": list(dict.fromkeys([*words, *(word.replace("_", "-") for word in words)]))},
            "What the file claims. `featledger verify` is the way to passing.",
        ),
        "passes": ({"type": "boolean"}, "The status as a boolean. A word in `status` beats it."),
        "steps": (_TEXTS, "What a person does to attest it. Never run."),
        "verification": (
            {"type": ["string", "array", "object", "null"]},
            "The command that proves it. Prose here counts as steps, and is never run.",
        ),
        "verification_command": (_TEXTS, "The command, where `verification` holds prose."),
        "confirmed_command": (_TEXT, "Repeats a command that could be prose, once a person confirmed it."),
        "cwd": (_TEXT, "The folder, inside the project, that the command runs in."),
        "timeout": ({"type": "number", "exclusiveMinimum": 0}, "Seconds that the command may take."),
        "category": (_TEXT, "The group that it is listed under."),
        "priority": (
            {"type": ["number", "string", "null"]},
            "A number, lower first; P0 to P3; or critical, high, medium or low.",
        ),
        "dependencies": (
            {"type": ["array", "string", "null"], "items": _NAME},
            "The ids of the items that must pass before it is started.",
        ),
        "scope": (_TEXTS, "The files, folders and globs that its work may touch."),
        "evidence": ({}, "Written when it earns its proof. Text typed here is only a claim."),
        "blocker": (_TEXT, "Why it is blocked."),
        "notes": (_TEXTS, "Free text."),
    }
    return {
        "type": "object",
        "properties": {name: kind | {"description": meaning} for name, (kind, meaning) in fields.items()},
        "anyOf": [{"required": [name]} for name in ("description", "title", "name")],
    }


def config_schema() -> Schema:
    from featledger.config.schema import json_schema

    return {"$schema": _DRAFT, **json_schema()}


SCHEMAS = {"ledger": ledger_schema, "config": config_schema}
