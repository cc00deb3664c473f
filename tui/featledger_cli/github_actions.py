"""GitHub Actions reads commands from a step's output: we write annotations, and let no one else write any."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from featledger.model.findings import Finding
from featledger.model.secrets import mask
from featledger.model.text import one_line, printable
from featledger.views.items import change_lines

_IN_MESSAGE = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
_IN_PROPERTY = {ord(char): f"%{ord(char):02X}" for char in "%\r\n:,"}
# The runner takes `::` after any indent, and its older `##[` anywhere. Invisible letters may not count.
_COMMAND = re.compile(r"(?<![^\r\n])(?=[^!-~\r\n]*+:[^ -~\r\n]*+:)")
_OLDER_COMMAND = re.compile(r"(#[^ -~\r\n]*+#[^ -~\r\n]*+)\[")


def annotation(finding: Finding, file: str) -> str:
    title = " ".join(filter(None, ("featledger", finding.kind, finding.id)))
    properties = {"file": finding.file or file, "line": finding.line, "title": one_line(title)}
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
        if value
    )
    lines = [one_line(finding.message), *change_lines(finding)]
    lines += [f"In commit {finding.commit[:7]}"] if finding.commit else []
    return f"::{finding.severity} {listed}::" + mask("\n".join(lines)).translate(_IN_MESSAGE)


def disarm(text: str) -> str:
    return _OLDER_COMMAND.sub(r"\1 [", _COMMAND.sub("| ", text))


def disarm_json(text: str) -> str:
    """JSON with the same value, spelt so that the runner sees no command in it."""
    return text.replace("##[", "#\\u0023[")


class _Disarmed:
    """Disarms what is written to a stream, which must come in whole lines."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(disarm(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def no_workflow_commands() -> Iterator[None]:
    out, err = (cast(TextIO, _Disarmed(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield
