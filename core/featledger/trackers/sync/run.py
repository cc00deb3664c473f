"""One sync of a project with the tracker that the person's own config names for it."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from threading import Event

from featledger.config.loader import learn_own_secrets, preferences_path, read_preferences
from featledger.gate.permissions import require_person
from featledger.model.config import TrackerSettings
from featledger.model.errors import ConfigError, UsageError
from featledger.project import Project
from featledger.trackers.github_client import GitHubIssues
from featledger.trackers.importer import one_at_a_time
from featledger.trackers.jira_client import JiraCloud
from featledger.trackers.sync.pull import pull
from featledger.trackers.sync.push import push, settle
from featledger.trackers.sync.session import Outcome, Session, Side
from featledger.trackers.sync.ties import Local
from featledger.trackers.tracker import Tracker, Unreachable


def settings_for(project: Project) -> TrackerSettings | None:
    folder, root = preferences_path().parent, project.root.resolve()
    own = [each for each in read_preferences().tracker if root == _resolved(folder, each.project)]
    if len(own) > 1:
        raise ConfigError(f"{preferences_path()} names {len(own)} trackers for {root}. Keep one.")
    return own[0] if own else None


def _resolved(folder: Path, path: str) -> Path:
    return (folder / Path(path).expanduser()).resolve()


def tracker_for(project: Project, cancel: Event | None = None) -> Tracker:
    if not (settings := settings_for(project)):
        raise ConfigError(
            f"No tracker is set for this project. Add one to your own config, {preferences_path()}:\n\n"
            f'[[tracker]]\nproject = "{project.root}"\ngithub = "OWNER/REPO"\nlabel = "agent"'
        )
    return (GitHubIssues if settings.github else JiraCloud)(settings, cancel or Event())


def sync(
    project: Project, tracker: Tracker, *, dry_run: bool = False, chosen: Mapping[str, Side] | None = None
) -> Outcome:
    """`chosen` settles conflicts, by the issue's key. Without consent, writes are only listed, as `held`."""
    if chosen:
        require_person("settle a conflict with the tracker")
    learn_own_secrets()
    with nullcontext() if dry_run else one_at_a_time(project):
        session = Session(project, tracker, dry_run, chosen or {})
        if unknown := set(chosen or ()) - {link.key for link in session.links.values()}:
            raise UsageError(f"No linked issue is called {min(unknown)}. Name it as `sync` does.")
        try:
            settle(session)
            pull(session, Local(project, session.links))
            local = Local(project, session.links)
            local.assume_edited(session.edited if dry_run else ())
            push(session, local)
        except Unreachable as error:
            session.outcome.problems.append(f"{error.message} The next sync goes on from here.")
        return session.outcome
