"""The frameworks' rule sets. To add one, put a module with `find(codebase)` in or below this folder."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find

RuleSet = Callable[[Codebase], Iterable[Find]]


def rule_sets() -> dict[str, RuleSet]:
    prefix = f"{__name__}."
    modules = (importlib.import_module(each.name) for each in pkgutil.walk_packages(__path__, prefix))
    return {each.__name__.removeprefix(prefix): each.find for each in modules if hasattr(each, "find")}
