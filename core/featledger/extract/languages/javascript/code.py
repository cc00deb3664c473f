"""What a JavaScript expression can stand for."""

from typing import NamedTuple

from ast_grep_py import SgNode

from featledger.extract.languages.javascript import nodes as js

Spot = tuple[str, int, int]  # names a node without keeping its tree


class Code(NamedTuple):
    file: str
    node: SgNode

    @property
    def spot(self) -> Spot:
        place = self.node.range()
        return self.file, place.start.index, place.end.index

    def at(self, node: SgNode) -> "Code":
        return Code(self.file, node)

    @property
    def arguments(self) -> list["Code"]:
        return [self.at(each) for each in js.arguments(self.node)]


class Foreign(NamedTuple):
    """Something from a package that is not the project's."""

    package: str
    name: str = ""


Value = Code | Foreign | None
