"""After a tool call: whether it took something from an accepted test. It compares files, and runs nothing."""

from collections.abc import Collection
from contextlib import closing, suppress

from featledger.agents.held_back import loss_in, way_out
from featledger.agents.hooks.advice import listed
from featledger.agents.hooks.after_tool import changed_by_git
from featledger.agents.hooks.check_watch import CheckWatch
from featledger.agents.hooks.ledger_state import incoming
from featledger.agents.hooks.prefilter import stat_of
from featledger.model.errors import FeatledgerError
from featledger.model.items import Item, State, digest
from featledger.project import Project
from featledger.snapshot.observation import observe


def list_watched(project: Project, watch: CheckWatch) -> None:
    """Notes the files of each bound check, so that later calls only compare their times."""
    record = watch.record
    record["sources"] = {
        str(path): stat_of(str(path)) for path in (project.ledger, project.store.accepted_tests)
    }
    record["commit"] = record.get("commit") or project.head().commit
    with suppress(FeatledgerError):  # a broken ledger or config is another guard's to tell
        checks = sorted({(item.command, item.cwd) for item in project.read_ledger().items if item.command})
        basis = digest(repr(checks), repr(record["sources"][str(project.store.accepted_tests)]))
        if checks and basis != record.get("basis"):
            from featledger.controls.accepted_files import AcceptedFiles

            with closing(AcceptedFiles(project, project.read_config(), project.head())) as files:
                judged = {digest(*check): list(files.today(*check)) for check in checks}
            # A file that is gone is no longer listed, and is still missed.
            known = record.get("checks", {})
            record["checks"] = {
                check: sorted({*names, *known.get(check, ())}) for check, names in judged.items()
            }
            stats, names = record["stats"], {name for each in record["checks"].values() for name in each}
            record["stats"] = {
                name: stats[name] if name in stats else watch.stat(name) for name in sorted(names)
            }
        record["basis"] = basis


def losses(project: Project, watch: CheckWatch, moved: Collection[str]) -> str | None:
    """What to say of the files that moved. A file is named once, until it is whole again."""
    record, commit = watch.record, project.head().commit
    by_git = changed_by_git(project.root, record.get("commit"), commit)
    lost: dict[str, list[Item]] = {}
    with suppress(FeatledgerError):
        lost = _lost(project, record.get("checks", {}), set(moved))
    told = set(record.get("told", ()))
    record.update(told=sorted(told - set(moved) | lost.keys()), commit=commit)
    news = {name: items for name, items in lost.items() if name not in told | by_git}
    if not news or incoming(project):
        return None
    lines = [loss_in(name, [item.id for item in items]) for name, items in news.items()]
    first = min(
        (item for items in news.values() for item in items), key=lambda item: item.state is not State.ACTIVE
    )
    close = f"Make the code pass them, and leave an edit that is not yours. {way_out(first.id)}"
    return listed("`verify` will still run the accepted tests:", lines, close)


def _lost(project: Project, checks: dict[str, list[str]], moved: set[str]) -> dict[str, list[Item]]:
    """The items by each of these files that differs from its accepted version by more than added tests."""
    from featledger.controls.accepted_files import AcceptedFiles
    from featledger.testsuites.check_changes import baseline, grown

    config, lost = project.read_config(), dict[str, list[Item]]()
    with project.store.reading() as db, closing(AcceptedFiles(project, config, project.head())) as files:
        reading = observe(project, db, config, seed=False)
        items = reading.items() if reading else {item.id: item for item in project.read_ledger().items}
        for key, item in items.items():
            names = moved.intersection(checks.get(digest(item.command or "", item.cwd), ()))
            if not (item.command and names) or item.state is State.DEPRECATED:
                continue
            today = files.today(item.command, item.cwd)
            accepted = baseline(item.command, files.accepted(db, key, item)[0], today, files.names)
            old = {name: accepted[name] for name in names & accepted.keys()}
            honest = grown(old, {name: today[name] for name in old.keys() & today.keys()})
            for name in sorted(honest):
                if honest[name] != today.get(name):
                    lost.setdefault(name, []).append(item)
    return lost
