"""What the agent of a test turn is told."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from featledger.model.secrets import mask
from featledger.model.snapshot import Entry
from featledger.model.text import plural, printable
from featledger.process.ansi import without_colour
from featledger.project import Project
from featledger.source.trees import Sources
from featledger.testsuites.file_kinds import holds_cases, is_test_file
from featledger.testsuites.suite import Suite

_TEXTS = Path(__file__).with_name("prompts")
_MOST_NAMED = 12
_OUTPUT_LENGTH = 6000


def first_prompt(
    project: Project, entry: Entry, urls: Mapping[str, str], *, built: bool = True, running: bool = True
) -> str:
    """Asks for the item's test. `urls` are the servers' variables.

    `built` is False before the item's code is, and `running` before the app can start.
    """
    return _filled(
        "write",
        situation=_filled("claimed" if built else "unbuilt"),
        item=_item(entry),
        app=_app(urls, "served" if running else "unstarted"),
        habits="\n".join(_habits(project)),
    )


def second_prompt(entry: Entry, urls: Mapping[str, str], command: str, files: list[str], output: str) -> str:
    """Asks whether the test that failed is wrong, or the app."""
    return _filled(
        "failed",
        item=_item(entry),
        app=_app(urls),
        command=command,
        files="\n".join(f"- {name}" for name in files),
        output=printable(mask(without_colour(output)))[-_OUTPUT_LENGTH:].strip(),
    )


def _filled(name: str, /, **fields: str) -> str:
    return (
        Template((_TEXTS / f"{name}.md").read_text(encoding="utf-8")).safe_substitute(fields).strip() + "\n"
    )


def _item(entry: Entry) -> str:
    item = entry.item
    lines = [f"{entry.id}: {item.title}"]
    lines += [item.description] * (item.description != item.title)
    lines += ["", "Its steps:", *(f"- {step}" for step in item.steps)] if item.steps else []
    return printable("\n".join(lines))


def _app(urls: Mapping[str, str], text: str = "served") -> str:
    addresses = [f"- {name}={url}" for name, url in urls.items() if name.startswith("FEATLEDGER_URL")]
    return _filled(text, addresses="\n".join(addresses)) if addresses else _filled("unserved")


def _habits(project: Project) -> Iterator[str]:
    sources = Sources(project, project.read_config())
    suite = Suite(sources)
    for runner, count in Counter(file.runner for file in suite.files).most_common(3):
        case = next(case for case in suite.cases if case.file.runner == runner)
        yield f"- {plural(count, 'file')} for {runner}, such as {case.file.name}. One test of it runs with:"
        yield f"  `{suite.command([case])}`"
    if not suite.files:
        yield "- It has no tests of a runner that featledger knows."
    names = sorted(filter(is_test_file, sources), key=lambda name: (holds_cases(name), name.count("/")))
    if names:
        yield f"- Test settings, helpers and tests to read first: {', '.join(names[:_MOST_NAMED])}"
    if any(name.endswith("package.json") and "@playwright/test" in sources.text(name) for name in sources):
        yield "- It has Playwright (`@playwright/test`). Keep to its config and its `testDir`."
    else:
        yield "- It has no `@playwright/test`. If only a page can show this item, and nothing installed can"
        yield "  drive a browser, bind nothing and say so. That is no reason to answer that it needs an eye."
