"""What the readers of the clients' streams share. They match on shapes, and skip any other."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from featledger.agents.clients.failures import Failure
from featledger.model.activity import Kind
from featledger.model.secrets import mask
from featledger.model.text import shorten

OnEvent = Callable[[Kind, str], None]

_OUR_TOOLS = "mcp__featledger__"
_WRITERS = {"write", "edit", "multiedit", "notebookedit"}
_THOUGHT_LENGTH = 200
_ERROR_LINES = 2
_LARGEST = 10**12


class Reader(ABC):
    def __init__(self, say: OnEvent, root: Path) -> None:
        self.say = say
        self.root = root
        self.message = ""
        self.cost: float | None = None
        self.tokens: int | None = None
        self.failure: Failure | None = None
        self.has_ended = False  # its last event came

    @staticmethod
    @abstractmethod
    def knows(event: object) -> bool:
        """Whether this line shows that the stream is this client's."""

    @abstractmethod
    def read(self, event: object) -> None: ...

    def said(self, text: str) -> None:
        if text.strip():
            self.message = text
            self.say("said", text)

    def thought(self, text: str) -> None:
        self.say("thought", shorten(mask(text), _THOUGHT_LENGTH))

    def count(self, usage: object, *fields: str) -> None:
        if isinstance(usage, dict):
            self.tokens = (self.tokens or 0) + sum(int(amount(usage.get(field)) or 0) for field in fields)

    def called(self, tool: str, arguments: object) -> None:
        fields = arguments if isinstance(arguments, dict) else {}
        path = self.near(
            str(fields.get("file_path") or fields.get("notebook_path") or fields.get("path") or "")
        )
        match tool.lower(), fields:
            case "bash", {"command": str(command), "description": str(why)} if why:
                self.say("ran", f"{shorten(mask(command), _THOUGHT_LENGTH)}  # {why}")
            case "bash", {"command": str(command)}:
                self.say("ran", command)
            case name, _ if name in _WRITERS and path:
                self.say("wrote", path)
            case "read" | "ls", _:
                self.say("read", path or ".")
            case "grep" | "glob" | "find", {"pattern": str(pattern)}:
                self.say("read", f"{pattern} in {path or '.'}")
            case _:
                words = (each if isinstance(each, str) else json.dumps(each) for each in fields.values())
                text = " ".join((tool.removeprefix(_OUR_TOOLS), *words))
                self.say("called" if tool.startswith(_OUR_TOOLS) else "used", text)

    def tool_failed(self, output: str) -> None:
        """Reports a tool's failure by its first line, which tends to say what failed, and its last."""
        lines = [shorten(line, _THOUGHT_LENGTH) for line in mask(output).splitlines() if line.strip()]
        if len(lines) > _ERROR_LINES + 1:
            lines[1:-_ERROR_LINES] = ["…"]
        self.say("error", " ".join(lines) or "The tool failed.")

    def near(self, path: str) -> str:
        return path.removeprefix(f"{self.root}/")


def is_writer(tool: str) -> bool:
    return tool.lower() in _WRITERS


def amount(value: object) -> float | None:
    """A sane cost or count, or None. Python's JSON has NaN and Infinity, which would disarm a limit."""
    return float(value) if isinstance(value, int | float) and 0 <= value < _LARGEST else None


def text_of(content: object) -> str:
    """The text of a string, or of a list of blocks."""
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list(blocks):
            return "\n".join(filter(None, map(text_of, blocks)))
    return ""
