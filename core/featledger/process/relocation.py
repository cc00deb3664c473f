"""Turning the paths that lead into one tree to the same places in another."""

import os
import re
import shlex
from pathlib import Path

from featledger.model.regex import Regex

_PATH = Regex(r"(?<![\w./~-])(?:~|\$HOME|\$\{HOME\})?(?:/[\w.@+-]++)++")


class Relocation:
    """Called with a text, it gives that text with each path into `root` turned to `checkout`.

    The paths into `staying` are left as they are.
    """

    def __init__(self, root: Path, checkout: Path, staying: tuple[Path, ...] = ()) -> None:
        import tempfile  # late: every call loads this module, and few move a path

        self._root, self._checkout = root, checkout
        places = (*staying, checkout, Path(tempfile.gettempdir()))
        self._staying = [each for each in places if root in each.parents]
        spellings = "|".join(map(re.escape, {str(root), str(root).replace(" ", "\\ ")}))
        kept = "".join(
            rf"(?!/{re.escape(str(each.relative_to(root)))}(?![\w.@+-]))" for each in self._staying
        )
        self._spelled_out = re.compile(rf"(?<![\w.-])(?:{spellings})(?![\w.@+-]){kept}")

    def __call__(self, text: str) -> str:
        text = self._spelled_out.sub(lambda _: str(self._checkout), text)
        return _PATH.sub(lambda found: self._through_links(found[0]), text)

    def _through_links(self, written: str) -> str:
        path = Path(os.path.expanduser(os.path.expandvars(written)))
        for folder in (*reversed(path.parents), path):
            if os.path.realpath(folder) == str(self._root):
                name = path.relative_to(folder)
                if not any((self._root / name).is_relative_to(each) for each in self._staying):
                    return str(self._checkout / name) + "/" * written.endswith("/")
        return written


def with_preload(command: str, preload: Path) -> str:
    """The command with this folder first in each PYTHONPATH that it sets."""
    return re.sub(r"\bPYTHONPATH=", lambda _: f"PYTHONPATH={shlex.quote(str(preload))}:", command)
