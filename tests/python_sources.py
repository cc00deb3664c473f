"""Python projects held in memory, for the rule sets of extraction."""

from textwrap import dedent

from ast_grep_py import SgRoot

from featledger.curate.source import Source
from featledger.extract.codebase import Codebase


class Texts(dict):
    """Sources held in memory."""

    def text(self, name):
        return dedent(self.get(name, "")).lstrip("\n") + "\n"

    def parse(self, name):
        return Source(name, self.text(name), SgRoot(self.text(name), "python").root())


def found(rules, files):
    return list(rules.find(Codebase(Texts(files))))


def routes(rules, files):
    return {f"{route.method} {route.path}": route for route in found(rules, files)}
