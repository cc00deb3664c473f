"""The options with which `add` and `edit` take an item's fields."""

from argparse import ArgumentParser, Namespace
from typing import Any

from featledger.model.wording import FIELDS, LIST_FIELDS


def add_wording(parser: ArgumentParser, *, new: bool) -> None:
    parser.add_argument("--description", required=new, metavar="TEXT", help="what a user can do")
    parser.add_argument("--command", metavar="CMD", help="what proves it; run in bash at the project's root")
    parser.add_argument("--title", metavar="TEXT", help="a short name beside the description")
    parser.add_argument("--category", metavar="TEXT", help="its category, or the group that it stands in")
    parser.add_argument("--priority", metavar="TEXT", help="in the ledger's own terms, such as 2 or high")
    repeated = "may be repeated" if new else "repeat it to give the whole new list"
    for option, name, metavar, meaning in (
        ("--step", "steps", "TEXT", "something to do and expect"),
        ("--depends-on", "dependencies", "ID", "an item that must pass first"),
        ("--scope", "scope", "PATH", "a file, folder or glob that its work may touch"),
    ):
        parser.add_argument(
            option, dest=name, action="append", metavar=metavar, help=f"{meaning}; {repeated}"
        )


def given_fields(args: Namespace) -> dict[str, Any]:
    given = {name: value for name in FIELDS if (value := getattr(args, name)) is not None}
    if "dependencies" in given:
        given["dependencies"] = [name for names in args.dependencies for name in names.split(",")]
    return {name: tuple(value) if name in LIST_FIELDS else value for name, value in given.items()}
