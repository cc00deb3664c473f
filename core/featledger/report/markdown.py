"""The report as Markdown."""

import re

from featledger.model.secrets import mask
from featledger.model.text import one_line, shorten
from featledger.report.content import Commit, Digest, Row, Work
from featledger.views.labels import stamp

# An underscore inside a word is no emphasis, and ids are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|#$|:(?=//)|(?<=www)\.")
# How a report is known as ours, and so may be overwritten. It must go on matching those of earlier versions.
OPENING = re.compile(r"# .*: \d.* (?:passing|proven).*\n\n.*, \d{4}-\d\d-\d\d \d\d:\d\d\n")
_NOTES = 2  # journal entries of one commit
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def escape(text: str) -> str:
    """One line that shows as written."""
    line = _MARKUP.sub(lambda mark: "&lt;" if mark[0] == "<" else "\\" + mark[0], one_line(mask(text)))
    return _NUMBERED.sub(r"\1\\\2", line)


def to_markdown(digest: Digest) -> str:
    blocks = [
        f"# {escape(f'{digest.project}: {digest.headline}')}",
        escape(f"{digest.place}, {stamp(digest.time)}"),
        *map(escape, digest.lead),
    ]
    for section in digest.shown:
        lines = [_line(row, brief=section.name == "finished") for row in section.first]
        if more := len(section.rows) - len(section.first):
            lines.append(f"- and {more} more, which `--html` and `--json` list")
        blocks += [f"## {section.heading}", "\n".join(lines) or section.if_empty]
    if digest.work:
        blocks += [f"## {digest.work_heading}", *map(_work, digest.work)]
    return "\n\n".join(blocks) + "\n"


def _work(work: Work) -> str:
    heading = f"{work.title} ({work.standing})" if work.standing else work.title
    return "\n".join([f"### {escape(heading)}\n", *map(_commit, work.commits)])


def _commit(commit: Commit) -> str:
    facts = " · ".join(filter(None, (stamp(commit.time), commit.size, "; ".join(commit.results))))
    lines = [f"- `{commit.commit[:7]}` {escape(shorten(commit.subject, 100))}", escape(facts)]
    for note in commit.journal[:_NOTES]:
        lines.append(escape(shorten(f"Journal: {': '.join(filter(None, (note.title, note.body)))}", 200)))
    if (more := len(commit.journal) - _NOTES) > 0:
        lines.append(f"and {more} more in the journal")
    return "  \n  ".join(lines)  # two spaces end a line in Markdown


def _line(row: Row, brief: bool) -> str:
    name = f"**{escape(row.id)}** " if row.id and row.id.strip() else ""
    sentences = [
        text if text.endswith((".", "?", "!", "…")) else f"{text}." for text in (row.text, row.detail) if text
    ]
    said = name + escape(" ".join(sentences))
    if row.commit is None:
        return f"- {said}"
    commit = f"`{row.commit[:7]}` “{escape(shorten(row.subject or '', 72))}”"
    if row.id is None:
        return f"- {commit}: {said}"
    return f"- {said} `{row.commit[:7]}`" if brief else f"- {said} ({commit})"
