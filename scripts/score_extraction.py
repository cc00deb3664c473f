"""Scores extraction against labelled apps: python scripts/score_extraction.py LABELS CLONES

LABELS is JSON: {apps: [{repo, routes: [{method, path}], optional_routes, pages, models: [{model, table}]}]}.
CLONES holds each app, at its labelled commit, in a folder of the repository's name.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from featledger.extract.inventory import Inventory, extract
from featledger.extract.urls import shape_of


def compare(app: dict[str, Any], found: Inventory) -> dict[str, tuple[set[str], set[str]]]:
    """By kind: what is true, and what was offered."""

    def labelled(kind: str) -> set[str]:
        return {f"{route['method']} {shape_of(route['path'])}" for route in app.get(kind, [])}

    routes = {f"{r.method} {shape_of(r.path)}" for r in found.routes if r.method not in ("HEAD", "OPTIONS")}
    return {
        "routes": (labelled("routes"), routes - (labelled("optional_routes") - labelled("routes"))),
        "pages": (set(map(shape_of, app.get("pages", []))), {shape_of(page.path) for page in found.pages}),
        "models": ({model["table"] for model in app["models"]}, {model.table for model in found.models}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    args = parser.parse_args()
    hits = truths = offers = 0
    for app in json.loads(args.labels.read_bytes())["apps"]:
        print(app["repo"])
        found = extract(args.clones / app["repo"].rpartition("/")[2])
        for kind, (true, offered) in compare(app, found).items():
            right = len(true & offered)
            hits, truths, offers = hits + right, truths + len(true), offers + len(offered)
            if true or offered:
                print(f"  {kind:7} found {right} of {len(true)}, real {right} of {len(offered)}")
            for label, names in (("missed", true - offered), ("not real", offered - true)):
                if names:
                    print(f"    {label}: {', '.join(sorted(names))}")
    print(f"In all: found {hits} of {truths}, real {hits} of {offers}")


if __name__ == "__main__":
    main()
