"""The process that stands between us and a command, so that nothing the command starts outlives the run.

It runs the command on a pty and copies the output to stdout. When the command exits, or stdin closes (which
it also does when featledger is killed), it ends the whole tree. It exits with the command's code, or dies of
a signal if the command was cut short. It is run as a script and imports nothing of ours, to start quickly.
"""

import os
import select
import signal
import sys
import termios
import threading
import time
from contextlib import suppress

RUN_VARIABLE = "FEATLEDGER_RUN"
LINGER_VARIABLE = "FEATLEDGER_LINGER"  # after exit 0, wait for what the command left in the background
CANNOT_RUN = 127
_WINDOW = (40, 120)
_GRACE_SECONDS = 1.0
_GIVE_UP_SECONDS = 5.0
_BATCH_BYTES = 64 * 1024
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
_SIGNALS = {signal.SIGCHLD, *_STOP_SIGNALS}


def supervise(command: str) -> int | None:
    """The command's exit code, or None if it was cut short."""
    for number in _SIGNALS:
        signal.signal(number, lambda *_: None)  # an ignored signal would never reach sigwait
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    adopting = _adopt_orphans()
    linger = bool(os.environ.pop(LINGER_VARIABLE, ""))
    output, terminal = _open_terminal()
    over, announce_over = os.pipe()
    try:
        shell = _start_shell(command, terminal)
    except OSError as error:
        print(f"Could not start bash: {error.strerror}")
        return CANNOT_RUN
    relay = threading.Thread(target=_relay, args=(output, over))
    relay.start()
    threading.Thread(target=_stop_when_stdin_closes, daemon=True).start()
    try:
        code = _wait_for(shell)
        while linger and code == 0 and _has_children():
            if signal.sigwait(_SIGNALS) != signal.SIGCHLD:
                return None
        return code
    finally:
        try:
            _end_tree(adopting)
        finally:
            os.close(announce_over)
            relay.join()


def _adopt_orphans() -> bool:
    """Asks Linux to make every orphaned descendant our child, and says whether it will."""
    with suppress(ImportError, AttributeError):
        import ctypes

        return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
    return False


def _open_terminal() -> tuple[int, int]:
    """Opens a pty that is no controlling terminal, so that a password prompt on /dev/tty fails at once."""
    output, terminal = os.openpty()
    termios.tcsetwinsize(terminal, _WINDOW)
    modes = termios.tcgetattr(terminal)
    modes[1] &= ~termios.OPOST  # turning "\n" into "\r\n" slows a flood down
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
    os.set_blocking(output, False)
    return output, terminal


def _start_shell(command: str, terminal: int) -> int:
    return os.posix_spawnp(
        "bash",
        ["bash", "-o", "pipefail", "-c", "--", command],
        os.environ,
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, terminal, 1),
            (os.POSIX_SPAWN_DUP2, terminal, 2),
        ],
        setpgroup=0,  # so that a script's `kill 0` spares us
        setsigmask=(),
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and children would inherit that
    )


def _relay(output: int, over: int) -> None:
    """Copies the pty to stdout. Batching its small reads spares featledger's other threads."""
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        last = False
        while not last:
            last = over in select.select([output, over], [], [])[0]
            batch = bytearray()
            with suppress(BlockingIOError):
                # The last batch has room for all that a pty can hold.
                while len(batch) < _BATCH_BYTES * (16 if last else 1):
                    batch += os.read(output, _BATCH_BYTES)
            stdout.write(batch)
            stdout.flush()


def _stop_when_stdin_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _wait_for(shell: int) -> int | None:
    while signal.sigwait(_SIGNALS) == signal.SIGCHLD:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            if child[0] == shell:
                code = os.waitstatus_to_exitcode(child[1])
                return code if code >= 0 else 128 - code
    return None


def _has_children() -> bool:
    """Whether a child still lives. It collects the dead ones on the way."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _end_tree(adopting: bool) -> None:
    """TERM once, KILL after the grace, and look again until nobody is left: a dying tree can still fork."""
    began = time.monotonic()
    asked: set[int] = set()
    while (_has_children() or not adopting) and (tree := _tree(adopting)):
        waited = time.monotonic() - began
        if waited > _GIVE_UP_SECONDS:  # another user's process, or one stuck in the kernel
            return
        for pid in tree:
            with suppress(ProcessLookupError, PermissionError):
                if waited > _GRACE_SECONDS:
                    os.kill(pid, signal.SIGKILL)
                elif pid not in asked:
                    os.kill(pid, signal.SIGTERM)
                    os.kill(pid, signal.SIGCONT)
        asked.update(tree)
        time.sleep(0.01)


def _tree(adopting: bool) -> set[int]:
    import psutil

    me = psutil.Process()
    tree = {child.pid for child in me.children(recursive=True)}
    if not adopting:
        # Orphans went to init, so know them by our session or by the mark they inherited.
        mark = os.environ[RUN_VARIABLE]
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                ours = os.getsid(process.pid) == me.pid or process.environ().get(RUN_VARIABLE) == mark
                if ours and process.status() != psutil.STATUS_ZOMBIE:
                    tree.add(process.pid)
    return tree - {me.pid}


if __name__ == "__main__":
    sys.path += sys.argv[2:]
    if (exit_code := supervise(sys.argv[1])) is None:
        signal.raise_signal(signal.SIGKILL)
    sys.exit(exit_code)
