"""One rule set per framework. To add one, put a module with `find(codebase)` here, and add a fixture."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable

from featledger.extract.codebase import Codebase
from featledger.extract.finds import Find

RuleSet = Callable[[Codebase], Iterable[Find]]


def rule_sets() -> dict[str, RuleSet]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {name: importlib.import_module(f"{__name__}.{name}").find for name in names}
