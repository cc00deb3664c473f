"""`python -m bench [SECTION...]`: each module in `sections` has `measure(run)`, which yields figures."""

import argparse
import compileall
import importlib
import os
import pkgutil
import platform
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import sections
from bench.run import Run

KNOWN = [module.name for module in pkgutil.iter_modules(sections.__path__)]
ON_REQUEST = ("pages", "peers", "soak")


def _size(text: str) -> int:
    if int(text) < 200 or int(text) % 20:
        raise argparse.ArgumentTypeError("a size is a multiple of 20, from 200 up")
    return int(text)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench", epilog="PEERS=DIR reuses an install of the peers."
    )
    add = parser.add_argument
    add(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"any of {', '.join(KNOWN)} (default: all but {', '.join(ON_REQUEST)})",
    )
    add(
        "--sizes",
        type=lambda text: [_size(part) for part in text.split(",")],
        default="200,2000,20000",
        metavar="N,N",
        help="numbers of items (default: %(default)s)",
    )
    add(
        "--job-sizes",
        type=lambda text: [int(part) for part in text.split(",")],
        default="6,30",
        metavar="N,N",
        help="numbers of items that the workers build (default: %(default)s)",
    )
    add("--rounds", type=int, metavar="N", help="in place of each section's own number")
    add("--keep", type=Path, metavar="DIR", help="build the projects here, or reuse them")
    add("--minutes", type=float, metavar="N", help="how long soak and pages last (default: 60 and 10)")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(KNOWN):
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(KNOWN)}")
    return args


def main() -> None:
    args, began = _arguments(), time.monotonic()
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the measured programs are ended too
    for source in ("core", "tui"):  # as an install does
        compileall.compile_dir(Path(__file__).parent.parent / source, quiet=1)
    machine = f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{machine}, load {os.getloadavg()[0]:.1f}")
    with TemporaryDirectory(prefix="featledger-bench-") as scratch:
        built = (args.keep or Path(scratch)).resolve()
        built.mkdir(parents=True, exist_ok=True)
        run = Run(Path(scratch), built, args.sizes, args.rounds, args.minutes, args.job_sizes)
        for name in args.sections or [name for name in KNOWN if name not in ON_REQUEST]:
            print(f"\n{name}, from {time.monotonic() - began:.0f} s")
            for figure in importlib.import_module(f"bench.sections.{name}").measure(run):
                print(str(figure).rstrip())
    print(f"\nTook {time.monotonic() - began:.0f} s, load {os.getloadavg()[0]:.1f}")


main()
