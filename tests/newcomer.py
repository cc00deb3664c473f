"""A new user: a project with claims of each kind, and a real terminal to type commands in."""

import os
import pty
import runpy
import select
import subprocess
import termios
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_PATIENCE = 120  # seconds of silence


def shop(folder):
    """F1 to F3 can be proven, F4 is broken, and F5 was never built."""
    return runpy.run_path(str(ROOT / "scripts" / "prove_picture.py"))["build"](folder).root


def at_a_terminal(line, folder, replies):
    """Types a shell command, and a reply whenever its prompt shows. Returns the exit code and the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    seen, answered = b"", 0
    with subprocess.Popen(["sh", "-c", f"exec {line}"], cwd=folder, **streams) as process:
        os.close(theirs)
        try:
            while chunk := _read(ours, seen):
                seen += chunk
                for prompt, reply in replies.items():
                    if prompt.encode() in seen[answered:]:
                        answered = len(seen)
                        os.write(ours, reply.encode())
            process.wait(_PATIENCE)
        finally:
            process.kill()
            os.close(ours)
    return process.returncode, seen.decode(errors="replace")


def _read(terminal, seen):
    assert select.select([terminal], [], [], _PATIENCE)[0], f"It hangs after: {seen[-2000:]}"
    try:
        return os.read(terminal, 65536)
    except OSError:  # how Linux says that the other end has closed
        return b""
