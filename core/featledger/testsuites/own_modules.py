"""Whether a module or a script that is missing is the project's own, so that its loss is a breakage."""

import os
import re
from contextlib import suppress
from pathlib import Path

from featledger.git.diffs import recent_changes
from featledger.git.repository import is_ignored, list_files
from featledger.model.errors import GitError

_SOURCE_FOLDERS = ("", "src", "*")
_JS_LOCAL = (".", "/", "@/", "~", "#", "$", "file:")
_SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
_INSTALLED = frozenset({"node_modules", ".venv", "venv", "vendor", "site-packages"})
_GO_MODULE = re.compile(r"^module[ \t]++\"?([^\s\"]++)", re.MULTILINE)


def owns_file(root: Path, name: str) -> bool:
    """Whether a program or a script belongs among the project's code: not installed, and not built."""
    if not ("/" in name or name.endswith(_SCRIPTS)) or "\0" in name:
        return False
    path = Path(os.path.normpath(root / name))
    inside = path.is_relative_to(root) and _INSTALLED.isdisjoint(path.relative_to(root).parts)
    return inside and not is_ignored(root, str(path))


def owns_python_module(root: Path, name: str) -> bool:
    top, _, inner = name.partition(".")
    if not top.isidentifier() or len(top) > 100:
        return False
    places = [place for folder in _SOURCE_FOLDERS for place in root.glob(f"{folder}/{top}".lstrip("/"))]
    if inner and places:
        return True
    # It is there but not importable: the project is not installed in this environment.
    if any(os.path.exists(place / "__init__.py") for place in places):
        return False
    return _left_bytecode(root, top) or any(
        _was_top_level(root, path, top) for path in _known_files(root, top)
    )


def python_source(root: Path, name: str) -> Path | None:
    """Where the tree has a top-level module or package of that name, from the root."""
    if not name.isidentifier() or len(name) > 100:
        return None
    for folder in _SOURCE_FOLDERS:
        for ending in (".py", "/__init__.py"):
            for file in sorted(root.glob(f"{folder}/{name}{ending}".lstrip("/"))):
                source = file if ending == ".py" else file.parent
                if source.parent == root or not os.path.exists(source.parent / "__init__.py"):
                    return source.relative_to(root)
    return None


def typescript_source(root: Path, name: str) -> Path | None:
    """The TypeScript file that is there, from the root, where Node itself missed the module at this path."""
    stem = Path(name.removesuffix(".js"))
    if stem.is_relative_to(root) and "node_modules" not in stem.parts:
        for ending in (".ts", ".tsx", "/index.ts"):
            if os.path.isfile(f"{stem}{ending}"):
                return Path(f"{stem}{ending}").relative_to(root)
    return None


def owns_js_module(root: Path, name: str) -> bool:
    if "/node_modules/" in name:
        return False
    # A path alias, such as `src/cart` or `@components/cart`, names one of the project's folders.
    folder, slash, _ = name.removeprefix("@").partition("/")
    aliased = bool(slash) and any(os.path.isdir(root / parent / folder) for parent in ("", "src"))
    return name.startswith(_JS_LOCAL) or aliased


def owns_go_package(root: Path, name: str) -> bool:
    for path in (root / "go.mod", *root.glob("*/go.mod")):
        with suppress(OSError):
            module = _GO_MODULE.search(path.read_text(errors="replace"))
            if module and f"{name}/".startswith(f"{module[1]}/"):
                return True
    return False


def _left_bytecode(root: Path, top: str) -> bool:
    """The only trace of a deleted module that git never saw."""
    traces = (f"__pycache__/{top}.*.pyc", f"{top}/__pycache__/*.pyc")
    return any(any(root.glob(trace)) for trace in traces) and not os.path.exists(root / f"{top}.py")


def _known_files(root: Path, top: str) -> list[Path]:
    """Files of a module or package of that name, in the index or in this branch's history."""
    globs, names = (f"**/{top}.py", f"**/{top}/*.py"), []
    with suppress(GitError):  # outside git, or before the first commit
        names += list_files(root, globs=globs)
        names += [change.path for change in recent_changes(root, 5, globs)]
    return [root / name for name in names]


def _was_top_level(root: Path, path: Path, top: str) -> bool:
    """It is gone, and was importable by that name: `shop/celery.py` is not `celery`."""
    folder = path.parent if path.stem == top and path.parent.name != top else path.parent.parent
    return not os.path.exists(path) and (folder == root or not os.path.exists(folder / "__init__.py"))
