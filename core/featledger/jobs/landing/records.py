"""The ledger, backlog and journal on their way between the person's tree and a job's trees.

A job's tree holds what its HEAD holds, with the person's accepted edits laid over it. A commit takes what
has changed since they were laid. A ledger that HEAD lacks, or a note that git ignores, is *loose*: no commit
takes it, and it is merged against the version that the two trees last had in common.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from featledger.agents.lessons_file import own_file
from featledger.agents.setup.receipt import Receipt
from featledger.gate import curation
from featledger.gate.job_records import WAITING, Incoming, are_versions, receive
from featledger.gate.writes import Rewrite, read_if_there, write_all
from featledger.git.diffs import changed_files
from featledger.git.repository import is_ignored
from featledger.ledger.merge import Take, merge_ledgers
from featledger.ledger.reader import Ledger
from featledger.model.config import APPROVAL_FILES, CONFIG_NAME
from featledger.model.errors import ConfigError, LedgerError
from featledger.model.items import Item, State
from featledger.model.snapshot import Head, Snapshot
from featledger.notes.find import find_backlog, find_journal
from featledger.notes.merge import merge_notes
from featledger.project import Project
from featledger.snapshot.build import observe_for_writing
from featledger.store.branches import BranchState
from featledger.store.folders import write_private


class _Laid(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    branch: str  # the person's, whose edits reach the job
    commit: str | None = None  # the one that they were laid over
    files: dict[str, bytes] = {}  # as they stood once the edits were laid
    common: dict[str, bytes] = {}  # the person's, as last taken or delivered
    is_whole: bool = True  # if not, the laying was cut short, and `files` gives only the names


def take_curation(home: Project, tree: Project) -> None:
    """Makes the tree's records and config those of its HEAD, with the person's accepted edits laid over.

    Call it between pieces of work, and after anything that resets the tree. It is safe to repeat.
    """
    assert tree.repository
    laid = _read(tree) or _Laid(branch=home.branch_name(home.head()))
    with tree.store.writing() as db:
        person, tip = curation.read_home(home, db, laid.branch), tree.head().commit
        fork = tree.repository.merge_base(person.reading.head.commit or "HEAD", "HEAD")
        wanted = {name: laid.common.get(name) for name in laid.files if name != tree.name}
        if home.branch_name(home.head()) == laid.branch:
            names = {*wanted, *_notes(home), *_notes(tree), *_instructions(home)} - {tree.name, CONFIG_NAME}
            wanted |= {name: read_if_there(home.root / name) for name in names}
            with suppress(ConfigError):
                home.read_config()
                wanted[CONFIG_NAME] = curation.accepted_settings(person)
        begun = dict.fromkeys((*wanted, tree.name), b"")
        _save(tree, laid.model_copy(update={"files": begun, "is_whole": False}))
        files: dict[str, bytes] = {}
        for name, data in wanted.items():
            base, own = _at(tree, fork, name), _at(tree, tip, name)
            if own is None and _is_loose(tree, name):
                base, own = laid.common.get(name), read_if_there(tree.root / name)
            if data is not None:
                own = data if own is None else merge_notes(base or b"", data, own)
            _put(tree, name, own, like=home.root / name)
            files |= {} if own is None else {name: own}
        committed = _parsed(tree, _at(tree, tip, tree.name))
        if committed:
            old, mine = _parsed(tree, _at(tree, fork, tree.name)), committed
            edits = curation.curated(person, old or committed)
        else:
            edits, old = curation.curated(person, None), _parsed(tree, laid.common.get(tree.name))
            mine = _parsed(tree, read_if_there(tree.root / tree.name)) or edits.ledger
        files[tree.name] = curation.lay_ledger(tree, db, edits, old, mine)
        common = {name: data for name, data in wanted.items() if data is not None}
        _save(
            tree,
            _Laid(
                branch=laid.branch, commit=tip, files=files, common=common | {tree.name: edits.ledger.data}
            ),
        )


def hand_records(job_tree: Project, worker: Project) -> None:
    """Gives a worker's tree, which is at the same commit, the job's records, config and marks as they are."""
    laid, former = _read(job_tree) or _Laid(branch=""), _read(worker)
    with worker.store.writing() as db:
        files: dict[str, bytes] = {}
        for name in {*laid.files, *(former.files if former else ()), *_notes(job_tree), *_notes(worker)} - {
            worker.name
        }:
            data = read_if_there(job_tree.root / name)
            _put(worker, name, data, like=job_tree.root / name)
            files |= {} if data is None else {name: data}
        files[worker.name] = curation.copy_marks(job_tree, worker, db)
        _save(worker, _Laid(branch=laid.branch, commit=worker.head().commit, files=files, common=files))


def laid_over(tree: Project) -> set[str]:
    """The files that are no work of the job's, however they differ from HEAD."""
    laid = _read(tree)
    if laid is None:
        return set()
    there = {name for name in laid.files if (tree.root / name).exists()}
    return there - records_to_commit(tree).keys()


def remember_laid(tree: Project) -> str:
    """What was laid over the tree, for `restore_laid`."""
    return laid.model_dump_json() if (laid := _read(tree)) else ""


def restore_laid(tree: Project, remembered: str) -> None:
    """Goes with putting the files back, or the person's older edits would count as the job's."""
    if remembered:
        _save(tree, _Laid.model_validate_json(remembered))


def records_to_commit(tree: Project, key: str | None = None) -> dict[str, bytes]:
    """What a commit may hold of each file that the person's edits were laid over: the job's changes alone.

    The item with this key goes in as it now reads. Only files that then differ from HEAD are listed.
    """
    laid = _read(tree) or _Laid(branch="")
    files: dict[str, bytes] = {}
    for name, before in laid.files.items() if laid.is_whole else ():
        now = read_if_there(tree.root / name)
        if now is None or (now == before and not (key and name == tree.name)) or _stays_out(tree, name):
            continue
        own = _at(tree, "HEAD", name)
        if name == tree.name and own is not None:
            data = _own_ledger(tree, tree.parse(before), tree.parse(own), key) if _parsed(tree, now) else own
        elif now == own:
            continue
        else:
            # In two steps, since HEAD may hold some of the changes by now.
            under = _at(tree, laid.commit, name) or b""
            data = merge_notes(under, own or b"", merge_notes(before, under, now))
        files |= {} if data == (own or b"") else {name: data}
    return files


def _own_ledger(tree: Project, laid: Ledger, committed: Ledger, key: str | None) -> bytes:
    marks = _observed(tree) if key else None
    now = tree.parse(marks.data) if marks else tree.read_ledger()

    def take(_ours: Item | None, theirs: Item) -> Take:
        return Take.ITEM if marks and marks.keys[theirs.position - 1] == key else Take.NO_COMEBACK

    return merge_ledgers(laid, committed, now, prefer_theirs=True, take=take).ledger.data


def carry_records(worker: Project, job_tree: Project, key: str) -> Snapshot:
    """Merges what a worker changed in its records, and its marks, into the job's tree. It is safe to repeat.

    Nothing is committed: `records_to_commit(job_tree, key)` then gives what the item's commit holds.
    """
    return receive(job_tree, changes_of(worker), worked_on=key)


def changes_of(worker: Project) -> Incoming:
    """What a worker has changed in its records since it got them."""
    laid = _read(worker)
    assert laid, "a worker gets its records before it begins"
    texts = {name: (laid.files.get(name, b""), text) for name, text in read_notes(worker).items()}
    notes = {name: text for name, text in texts.items() if text[0] != text[1]}
    return Incoming(worker.parse(laid.files[worker.name]), worker.read_ledger(), notes, _observed(worker))


def merge_commits(project: Project, base: str, onto: str, commit: str) -> dict[str, bytes]:
    """The records that `commit` changed since `base`, as they read on top of `onto`, whose edits win."""
    files = {}
    for name in filter(project.is_record, changed_files(project.root, commit, base)):
        old, ours, theirs = (_at(project, each, name) for each in (base, onto, commit))
        if theirs is not None and (ours is not None or old is None):
            files[name] = theirs if ours is None else merge_record(project, name, old, ours, theirs)
    return files


def unwritten_blocks(home: Project) -> list[Item]:
    """The items that a person has blocked in the store alone, since their ledger has no word for it."""
    with home.store.writing() as db:
        reading = curation.read_home(home, db, home.branch_name(home.head())).reading
    marked = ((reading.branch_state.peek(key), item) for key, item in reading.items().items())
    # A job's own block is older than the landing that brought it.
    return [item for meta, item in marked if meta.state == State.BLOCKED and (meta.since or 0) > meta.worked]


def merge_record(
    project: Project, name: str, old: bytes | None, ours: bytes, theirs: bytes, blocked: Collection[Item] = ()
) -> bytes:
    """One record with a job's changes since `old`. Our edits and blocks win. Finished work answers a wait."""
    if name != project.name:
        return merge_notes(old or b"", ours, theirs)
    earlier = _parsed(project, old)
    stood = {(item.own_id, item.description, item.state) for item in earlier.items} if earlier else set()
    stopped = {(item.own_id, item.description) for item in blocked}

    def take(our: Item | None, their: Item) -> Take | None:
        if our and (our.own_id, our.description) in stopped:
            return Take.NO_STATE
        is_done = their.state in (State.PASSING, State.BLOCKED)
        moved = is_done and (their.own_id, their.description, their.state) not in stood
        return Take.STATE if our and our.state in WAITING and moved else None

    sides = project.parse(ours), project.parse(theirs)
    return merge_ledgers(earlier, *sides, take=take, are_one=partial(are_versions, project)).ledger.data


def deliver_records(home: Project, job_tree: Project, base: str, tip: str) -> Snapshot:
    """Merges the records of the commits `base..tip`, and the loose ones, into the person's files.

    Their uncommitted edits stay, and win; their index is not touched. Call it even when there is no commit,
    and best just before their branch moves. It is safe to repeat. Raises LedgerError or ConfigError, and
    writes nothing, while one of their files is broken.
    """
    laid = _read(job_tree) or _Laid(branch="")
    names = {home.name, *_notes(job_tree), *filter(home.is_record, changed_files(home.root, tip, base))}
    versions = {name: (_at(home, base, name), _at(home, tip, name)) for name in names}
    loose = {name for name, (_, new) in versions.items() if new is None and _is_loose(job_tree, name)}
    versions |= {name: (laid.common.get(name), read_if_there(job_tree.root / name)) for name in loose}
    delivered = {name: data for name in loose if (data := versions[name][1]) is not None}
    old, new = versions.pop(home.name)
    notes = {
        name: (was or b"", now) for name, (was, now) in versions.items() if now not in (None, was) and now
    }
    ledger = home.read_ledger() if new is None else home.parse(new)
    snapshot = receive(home, Incoming(_parsed(home, old), ledger, notes, _observed(job_tree)))
    if delivered:
        _save(job_tree, laid.model_copy(update={"common": laid.common | delivered}))
    return snapshot


def _observed(tree: Project) -> BranchState:
    with tree.store.writing() as db:
        reading = observe_for_writing(tree, db, tree.read_config())
        reading.save()
        return reading.branch_state


def record_names(project: Project) -> list[str]:
    """The ledger and the notes, whether git knows them or not."""
    return [project.name, *_notes(project)]


def read_notes(project: Project) -> dict[str, bytes]:
    return {name: read_if_there(project.root / name) or b"" for name in _notes(project)}


def merge_in_notes(tree: Project, before: Mapping[str, bytes], after: Mapping[str, bytes]) -> None:
    """Makes in the tree's notes the edits that led from one reading to the other."""
    for name, text in after.items():
        _put(tree, name, merge_notes(before.get(name, b""), read_if_there(tree.root / name) or b"", text))


def _notes(project: Project) -> list[str]:
    found = (find(project.root, project.ledger) for find in (find_backlog, find_journal))
    approvals = (project.root / name for name in APPROVAL_FILES)
    return _inside(project, (path for path in (*found, *approvals) if path and path.is_file()))


def _instructions(home: Project) -> list[str]:
    """The lessons, and what `init` wrote."""
    return _inside(home, [own_file(home.root), *Receipt(home).paths()])


def _inside(project: Project, paths: Iterable[Path]) -> list[str]:
    """The names of those in the working tree. A link counts as its target."""
    real = (path.resolve() for path in paths)
    names = (path.relative_to(project.root) for path in real if path.is_relative_to(project.root))
    return [str(name) for name in names if ".git" not in name.parts]


def _is_loose(tree: Project, name: str) -> bool:
    return name == tree.name or (tree.is_record(name) and is_ignored(tree.root, name))


def _stays_out(tree: Project, name: str) -> bool:
    """Whether it is a loose record, or some other file that only the person's tree has."""
    return _at(tree, "HEAD", name) is None and (not tree.is_record(name) or _is_loose(tree, name))


def _at(project: Project, commit: str | None, name: str) -> bytes | None:
    return project.committed(Head(None, commit), name)


def _parsed(project: Project, data: bytes | None) -> Ledger | None:
    with suppress(LedgerError):
        return None if data is None else project.parse(data)
    return None


def _put(tree: Project, name: str, data: bytes | None, like: Path | None = None) -> None:
    path = tree.root / name
    if (before := read_if_there(path)) != data:
        write_all([Rewrite(path, before, data)])
        if before is None and like:
            with suppress(OSError):
                path.chmod(like.stat().st_mode)


def _path(tree: Project) -> Path | None:
    return tree.repository.git_dir / "featledger-laid.json" if tree.repository else None


def _read(tree: Project) -> _Laid | None:
    data = (path := _path(tree)) and read_if_there(path)
    return _Laid.model_validate_json(data) if data else None


def _save(tree: Project, laid: _Laid) -> None:
    path = _path(tree)
    assert path
    write_private(path.with_suffix(".tmp"), laid.model_dump_json().encode())
    os.replace(path.with_suffix(".tmp"), path)
