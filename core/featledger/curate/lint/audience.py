"""Whether a product is used through code or a command line, so that its calls and flags are behaviour."""

import json
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featledger.curate.lint.english import READ_CHARACTERS, ROUTE
from featledger.model.wording import Wording

_SAMPLE = 200  # items; what the product is shows by then
_TOML = ("pyproject.toml", "Cargo.toml")
_SCREEN = re.compile(
    r"\b(?:click|tap|button|page|screen|modal|dialog|form|sidebar|navbar|dashboard|ui|frontend)s?\b",
    re.IGNORECASE,
)
_CALL = re.compile(
    r"\b[A-Za-z_]\w+\(|(?<![\w-])--[a-z]"
    r"|(?i:\b(?:cli|std(?:in|out|err)|library|sdk|throws|raises|exit code)\b)"
)
_APP_FRAMEWORK = re.compile(
    r"\b(?:react|next|vue|nuxt|svelte|angular|astro|electron|express|django|flask|fastapi|streamlit|tauri)\b",
    re.IGNORECASE,
)


def serves_programmers(wordings: Sequence[Wording], root: Path | None = None) -> bool:
    """Whether this is a library, a command-line tool or a bare API, going by its items and its manifest."""
    texts = [
        " ".join(text[:READ_CHARACTERS] for text in (each.title, each.description, *each.steps[:10]))
        for each in wordings[:_SAMPLE]
    ]
    screens = sum(bool(_SCREEN.search(text)) for text in texts)
    if 6 * screens > len(texts):
        return False
    calls = sum(bool(_CALL.search(text) or (not screens and ROUTE.search(text))) for text in texts)
    return (calls > 2 and 4 * calls >= len(texts)) or (root is not None and _is_package(root))


def _is_package(root: Path) -> bool:
    """Whether a manifest publishes code or a program, and needs no framework for apps."""
    for name, parse in (("package.json", json.loads), *((name, tomllib.loads) for name in _TOML)):
        # A manifest that is missing or malformed says nothing.
        with suppress(OSError, ValueError, AttributeError, TypeError, RecursionError):
            data = parse((root / name).read_text(encoding="utf-8-sig"))
            own = data.get("project") or data.get("tool", {}).get("poetry") or data
            if _APP_FRAMEWORK.search(" ".join(own.get("dependencies", ()))):
                return False
            if {"bin", "exports", "main", "types", "build-system", "package"}.intersection(data) or (
                own is not data and "scripts" in own
            ):
                return True
    return False
