"""`python -m bench [SECTION...]`: each module in `sections` has `measure(project)`, which yields figures."""

import argparse
import importlib
import os
import pkgutil
import platform

from rich.console import Console
from rich.table import Table

from bench import sections
from bench.project import ITEMS, sample_project


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(sections.__path__)]
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(known)}")
    chosen = parser.parse_args().sections or known
    if unknown := set(chosen) - set(known):
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(known)}")

    machine = f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    table = Table(
        "measure", "featledger", "floor", "target", "", title=f"Medians at {ITEMS} items", caption=machine
    )
    for name in chosen:
        with sample_project() as project:
            for figure in importlib.import_module(f"bench.sections.{name}").measure(project):
                table.add_row(*figure.cells())
    Console().print(table)


main()
