"""Text that GitHub shows as written, and does not act on."""

import re

from featledger.model.text import one_line
from featledger.report.markdown import escape

JOINER = "\u2060"  # invisible


def unlinked(text: str) -> str:
    """GitHub would notify an @name, and refer to or close the issue in "fixes #1", "GH-1" or a link."""
    return re.sub(r"(?i)[@#](?=\w)|\bGH-(?=\d)|/(?:issues|pull|discussions)/(?=\d)", rf"\g<0>{JOINER}", text)


def inert(text: str) -> str:
    return unlinked(escape(text))


def code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {one_line(text)} {fence}"
