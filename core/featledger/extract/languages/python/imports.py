"""Which of the project's files an import names."""

from collections import defaultdict
from collections.abc import Iterable
from posixpath import join

from featledger.curate.paths import folders_above
from featledger.extract.languages.python.values import Module


class Imports:
    def __init__(self, names: Iterable[str]) -> None:
        self._files = {name for name in names if name.endswith(".py")}
        # By its path below each folder that might be on the import path, such as src/.
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        for name in self._files:
            path = name.removesuffix(".py").removesuffix("/__init__")
            for folder in folders_above(path):
                if folder and join(folder, "__init__.py") not in self._files:
                    self._by_tail[path[len(folder) + 1 :]].append(name)

    def file_of(self, module: Module) -> str | None:
        """None for a library."""
        path = module.dotted.lstrip(".").replace(".", "/")
        folders = list(folders_above(module.importer))
        if level := len(module.dotted) - len(path):
            folders = folders[level - 1 : level]
        else:  # a package's own folder is not on the import path
            folders = [up for up in folders if not up or join(up, "__init__.py") not in self._files]
        for folder in folders:
            stem = join(folder, path).rstrip("/")
            for name in (join(stem, "__init__.py"), f"{stem}.py"):
                if name in self._files:
                    return name
        if level:
            return None
        elsewhere = self._by_tail.get(path, [])
        if len(elsewhere) == 1:
            return elsewhere[0]
        nearby = (join(up, f"{path}.py") for up in folders_above(module.importer))
        return next((name for name in nearby if name in self._files and name != module.importer), None)
