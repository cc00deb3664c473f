"""How other programs are to call us."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

NAME = "featledger"


def find_program() -> tuple[str, str]:
    """The name or path to call featledger by, and what the user should know about that, if anything."""
    if found := shutil.which(NAME):
        if sys.prefix != sys.base_prefix and Path(found).is_relative_to(sys.prefix):
            return (
                NAME,
                f"featledger is on PATH through {sys.prefix}. Have that active for the agent and git.",
            )
        return NAME, ""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    if found := shutil.which(NAME, path=os.pathsep.join(folders)):
        return found, (
            f"featledger is not on PATH, so the files name {found}, which holds on this machine only. "
            "To share them, put it on PATH before you run init."
        )
    return NAME, "featledger is not on PATH. The hooks do nothing until it is."


def program_in(command: object, arguments: str) -> str | None:
    """The program of a command that is just as we would write it."""
    try:
        program, *rest = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return None
    return program if is_ours(program) and rest == arguments.split() else None


def is_ours(program: object) -> bool:
    return isinstance(program, str) and (
        program == NAME or (program.startswith("/") and program.endswith(f"/{NAME}"))
    )


def is_gone(program: str | None) -> bool:
    return program is not None and shutil.which(program) is None
