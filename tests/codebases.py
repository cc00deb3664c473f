"""Small projects for the rule sets of extraction to read."""

from textwrap import dedent

from ast_grep_py import SgRoot

from featledger.extract.codebase import Codebase
from featledger.model.config import Config
from featledger.source.folder import Folder
from featledger.source.trees import Source, Sources


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Codebase(Sources(Folder(folder, in_git=False), Config()))


class Texts(dict):
    """Python sources held in memory."""

    def text(self, name):
        return dedent(self.get(name, "")).lstrip("\n") + "\n"

    def parse(self, name):
        return Source(name, self.text(name), SgRoot(self.text(name), "python").root())


def found(rules, files):
    return list(rules.find(Codebase(Texts(files))))


def routes(rules, files):
    return {f"{route.method} {route.path}": route for route in found(rules, files)}
