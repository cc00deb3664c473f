"""Every file that `init` has a share in, with the way in and the way out."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from featledger.agents.setup import agent_settings
from featledger.agents.setup.agents import Agent
from featledger.agents.setup.blocks import markdown_block, with_block, without_block
from featledger.agents.setup.changes import ManagedFile
from featledger.agents.setup.documents import decode, read_file
from featledger.agents.setup.program import NAME
from featledger.agents.setup.proposal import propose
from featledger.agents.setup.receipt import Receipt
from featledger.model.config import CONFIG_NAME
from featledger.model.errors import UsageError
from featledger.notes.find import find_backlog, find_journal
from featledger.project import Project

SCRIPTS = ("init.sh", "scripts/verify.sh")

_DOCS = {
    "README.md": "what this is and how to run it",
    "ARCHITECTURE.md": "how it is built",
    "CONTRIBUTING.md": "conventions",
    "docs/": "the details",
}
_IMPORTS = {"CLAUDE.md": "@AGENTS.md", ".claude/CLAUDE.md": "@../AGENTS.md"}
_IMPORTED = re.compile(rb"(?:^|\s|\xbf)@(?:\.\.?/)?AGENTS\.md\b")
NAMES = ("AGENTS.md", "rules.md", "feature_list.json", "BACKLOG.md", "progress.md", CONFIG_NAME, *SCRIPTS)

_OURS = Path(__file__).with_name("templates")
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_SHELL_WORDS = ("featledger", "project", "ledger", "backlog", "journal")


class ManagedFiles:
    def __init__(self, project: Project, program: str, template: Path | None, check: str | None) -> None:
        self._root, self._program = project.root, program
        self.receipt, proposal = Receipt(project), propose(project)
        root, ledger = project.root, project.ledger
        self._kept = {
            "feature_list.json": ledger,
            "BACKLOG.md": find_backlog(root, ledger) or ledger.parent / "BACKLOG.md",
            "progress.md": find_journal(root, ledger) or ledger.parent / "progress.md",
        }
        names = (os.path.relpath(path, root) for path in self._kept.values())
        docs = (f"- [{name}]({name}): {about}" for name, about in _DOCS.items() if (root / name).exists())
        values = dict(zip(("ledger", "backlog", "journal"), names, strict=True)) | {
            "project": root.name,
            "featledger": program,
            "program": json.dumps([program]),
            "check": check or proposal.check or "true",
            "settings": proposal.as_toml(),
            "docs": "\n".join(docs),
        }
        # A folder's name need not be UTF-8.
        self.templates = Templates(
            template, {k: v.encode(errors="replace").decode() for k, v in values.items()}
        )

    def of_project(self) -> Iterator[ManagedFile]:
        for name, path in self._kept.items():
            yield ManagedFile(path, partial(self._unless_there, name), None)
        yield self._whole(CONFIG_NAME, CONFIG_NAME)
        for name in SCRIPTS:
            yield self._whole(name, name)._replace(executable=True)
        rules = self._root / "AGENTS.md"
        yield ManagedFile(rules, self._add_rules, self._remove_rules)
        # Where there is a CLAUDE.md, Claude Code reads AGENTS.md only through it.
        for name in _IMPORTS:
            path = self._root / name
            if path.is_file() and path.resolve() != rules.resolve():
                yield ManagedFile(path, partial(_add_import, name), partial(without_block, name=name))

    def of_agent(self, agent: Agent) -> Iterator[ManagedFile]:
        if agent.has_extension:
            whole = self._whole(agent.settings, Path(agent.settings).name, renew=True)
            yield whole._replace(
                add=lambda data: agent_settings.renew_extension(self._program, whole.add(data))
            )
        else:
            add = partial(agent_settings.add_hooks, agent, self._program)
            yield ManagedFile(self._root / agent.settings, add, partial(agent_settings.remove_hooks, agent))
        add = partial(agent_settings.add_server, agent, self._program)
        yield ManagedFile(self._root / agent.mcp_file, add, partial(agent_settings.remove_server, agent))

    def _unless_there(self, template: str, data: bytes | None) -> bytes:
        return self.templates.text(template).encode() if data is None else data

    def _whole(self, name: str, template: str, *, renew: bool = False) -> ManagedFile:
        """A file that is all ours. Our own text never replaces a team's."""
        path, text = self._root / name, self.templates.text(template).encode()
        renew = renew or self.templates.is_custom(template)

        def add(data: bytes | None) -> bytes | None:
            return (
                text if data is None or (renew and self.receipt.is_unedited(path.resolve(), data)) else data
            )

        return ManagedFile(path, add, lambda data: None if data.replace(b"\r\n", b"\n") == text else data)

    def _add_rules(self, data: bytes | None) -> bytes:
        rules = self.templates.text("rules.md")
        if self._program != NAME:
            rules += f"\nRun `{NAME}` as `{shlex.quote(self._program)}`.\n"
        text = self._unless_there("AGENTS.md", data)
        decode(text, "AGENTS.md")
        return with_block(
            text, markdown_block(rules), "AGENTS.md", renew=self.templates.is_custom("rules.md")
        )

    def _remove_rules(self, data: bytes) -> bytes | None:
        rest = without_block(data, "AGENTS.md")
        # The first line is the folder's name, which a clone need not share.
        contents = self.templates.text("AGENTS.md").encode().splitlines()[1:]
        return None if rest != data and contents and rest.splitlines()[1:] == contents else rest


def _add_import(name: str, data: bytes | None) -> bytes | None:
    if data is None or _IMPORTED.search(data):
        return data
    decode(data, name)
    return with_block(data, markdown_block(_IMPORTS[name]), name, renew=False)


class Templates:
    def __init__(self, folder: Path | None, values: Mapping[str, str]) -> None:
        self._values = values
        self._custom: dict[str, str] = {}
        if folder is None:
            return
        if not folder.is_dir():
            raise UsageError(f"--template needs a folder, and {folder} is none.")
        for name in NAMES:
            if (data := read_file(folder / name)) is not None:
                self._custom[name] = decode(data, str(folder / name))
        if not self._custom:
            raise UsageError(f"{folder} holds no template. Their names are {', '.join(NAMES)}.")

    def is_custom(self, name: str) -> bool:
        return name in self._custom

    def text(self, name: str) -> str:
        """A template's text with its placeholders filled in. An unknown one stays as it is written."""
        text = self._custom[name] if name in self._custom else (_OURS / f"{name}.in").read_text("utf-8")
        values = dict(self._values)
        if name.endswith(".sh"):
            text = text.replace("\r\n", "\n")  # no shell runs a script with CRLF
            values |= {key: shlex.quote(values[key]) for key in _SHELL_WORDS}
        filled = _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
        return filled.rstrip("\n") + "\n"
