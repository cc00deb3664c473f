"""What is particular to Task Master's `tasks.json`: its places, its tags and its status words."""

from typing import Any

from featledger.model.regex import Regex

FILE_NAME = "tasks.json"
PATHS = (".taskmaster/tasks/tasks.json", ".taskmaster/tasks.json")
EARLY_PATH = "tasks/tasks.json"  # other programs use it too, so there the file must hold `OWN_FIELD`
OWN_FIELD = "testStrategy"
STATUS_WORDS = ("pending", "in-progress", "done", "blocked", "cancelled")

_TASK_COPY = r"task_\d+[^/]*\.(?:txt|md)"
_BOOKKEEPING = Regex(rf"(?:^|/)\.taskmaster/(?:state\.json$|reports/|tasks/)|(?:^|/)tasks/{_TASK_COPY}$")


def tags_of(value: Any) -> dict[str, list[Any]]:
    """Each tag's tasks, or nothing if the value is not a file of tagged lists."""
    if not isinstance(value, dict) or isinstance(value.get("tasks"), list):
        return {}
    tags = {
        name: tag["tasks"]
        for name, tag in value.items()
        if isinstance(tag, dict) and isinstance(tag.get("tasks"), list) and not name.startswith("_")
    }
    return tags if "master" in tags or all("metadata" in value[name] for name in tags) else {}


def is_bookkeeping(name: str, ledger: str) -> bool:
    """Whether Task Master rewrites this file along with the ledger, so that it is no part of the code."""
    return ledger.endswith(FILE_NAME) and _BOOKKEEPING.search(name) is not None
