"""The values that a project's sample environment file gives to its settings."""

import re
from posixpath import join

from featledger.extract.codebase import Codebase

ENVIRONMENT = "process.env"

_SAMPLES = (".env.example", ".env.sample", ".env.template", ".env.defaults")  # never .env: it holds secrets


def sample_setting(codebase: Codebase, file: str, name: str) -> str | None:
    """A setting from the sample file nearest to `file`, if it is text that could be part of a path."""
    home = codebase.sources.nearest(file, *_SAMPLES)
    if home is None:
        return None
    setting = rf"""^(?:export +)?{re.escape(name)} *= *(["']?)([\w/.-]+)\1[ \t]*(?:#.*)?$"""
    found = (re.search(setting, codebase.text(join(home, sample)), re.MULTILINE) for sample in _SAMPLES)
    return next((each[2] for each in found if each), None)
