"""The entry point, and the one place where a failure becomes a message and an exit code.

Agents call `hook` around every tool call, so nothing of ours is imported until the verb is known.
"""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

# None of these may be mistaken for the contract's 0 to 4.
CRASHED = os.EX_SOFTWARE
INTERRUPTED = 128 + signal.SIGINT
READER_LEFT = 128 + signal.SIGPIPE

# Over in a moment, so the search for garbage would cost time and free nothing that the exit does not.
_BRIEF_VERBS = ("status", "list", "show", "next", "start", "block", "unblock", "claim", "brief", "hook")


def main(argv: Sequence[str] | None = None) -> int:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    words = sys.argv[1:] if argv is None else argv
    if argv is None and (not words or words[0] in _BRIEF_VERBS):  # the workbench enables it once it is up
        gc.disable()
    try:
        if words and words[0] == "hook" and {"-h", "--help"}.isdisjoint(words):
            from featledger_cli.hook_entry import run_words

            code = run_words(words[1:])
        else:
            code = _run(words)
        sys.stdout.flush()
    except OSError as error:
        from featledger.model.errors import ExitCode
        from featledger_cli.terminal import tell

        # Python flushes stdout again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return READER_LEFT
        tell(f"featledger: Could not write the output: {error.strerror}.")
        return ExitCode.BAD_INPUT
    if not gc.isenabled():
        gc.freeze()  # or Python would search it all on its way out
    return code


def _run(argv: Sequence[str]) -> int:
    from featledger.model.errors import ExitCode, FeatledgerError
    from featledger_cli.parser import parse
    from featledger_cli.terminal import print_json, tell

    hints: dict[str, str] = {}
    try:
        if "_ARGCOMPLETE" in os.environ:
            from featledger_cli.completer import complete

            complete()
        args = parse(argv)
        hints = args.hints
        return int(args.run(args) or ExitCode.OK)
    except BrokenPipeError:
        raise
    except FeatledgerError as error:
        code, message, exit_code = error.code, error.message, int(error.exit_code)
        message += f" {hints[code]}" if code in hints else ""
    except OSError as error:
        # The machine's trouble, such as a full disk, is no bug to report.
        code, message, exit_code = "system", str(error), int(ExitCode.BAD_INPUT)
    except KeyboardInterrupt:
        code, message, exit_code = "interrupted", "Interrupted.", INTERRUPTED
    except Exception as error:
        from featledger.store.crash_log import report_crash

        code, message, exit_code = "internal", report_crash(error), CRASHED
    tell(f"featledger: {message}")
    # Read from the raw words, because parsing them may be what failed.
    if "--json" in argv:
        from featledger.views import shapes

        print_json(shapes.error(code, message))
    return exit_code
