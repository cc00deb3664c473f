"""A job's GitHub: a bare repository behind a `gh` of github_mock."""

import json
import os
from threading import Event, Timer

from featledger.jobs import control
from featledger.jobs.context import JobContext
from featledger.jobs.driver import drive
from featledger.jobs.pull_request import lifecycle
from featledger.model.jobs import JobState, Phase, Setup
from github_mock import model, programs
from support import Repo, feature


class Hub:
    """GitHub, as the people on it use it."""

    def __init__(self, repo, folder, patch):
        """With the stand-in, unless the folder has a `gh` already."""
        self.repo, self.folder, self.patch = repo, folder, patch
        self.file, self.bare = folder / "hub.json", folder / "hub.git"
        if not self.file.exists():
            programs.stand_in(folder)
        patch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        patch.setattr(lifecycle, "POLL_SECONDS", 0.001)
        self.project = repo.begin(feature("A", command="test -f a && test ! -f poison"))
        repo.git("clone", "-q", "--bare", ".", self.bare)
        repo.git("remote", "add", "origin", self.bare)

    @property
    def state(self):
        return json.loads(self.file.read_text())

    def changing(self):
        return model.changing(self.file)

    def set(self, **fields):
        with self.changing() as service:
            (service.state if fields.keys() <= service.state.keys() else service.state["pull"]).update(fields)

    def review(self, login, state, body=""):
        with self.changing() as service:
            reviews, head = service.state["pull"]["reviews"], service.pull()["headRefOid"]
            said = {"id": f"R{len(reviews)}", "author": {"login": login}, "body": body}
            reviews.append(said | {"state": state, "commit": {"oid": head}})

    def comment(self, login, body, hidden=False):
        with self.changing() as service:
            comments = service.state["pull"]["comments"]
            said = {"id": f"C{len(comments)}", "author": {"login": login}, "body": body}
            comments.append(said | {"isMinimized": hidden})

    def push(self, branch, name, start=None):
        other = Repo(self.folder / f"clone-{name}", init=False)
        other.git("clone", "-q", "--branch", start or branch, self.bare, ".")
        other.write(name, "")
        other.commit()
        other.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")

    def start(self):
        command = f"cat > {self.folder}/prompt; touch a; echo more >> work"
        setup = Setup(agent=command, phases=(Phase.PULL_REQUEST,), reviewers=("Ada",), tries=1)
        self.number = control.create(self.project, setup).number

    def drive(self, *script):
        """Each time the job parks, its reason must hold the next text, and the next act is done."""
        script, signal, say = list(script), Event(), JobContext.say

        def act_when_parked(context, kind, text, *source):
            say(context, kind, text, *source)
            if context.job.state is JobState.PARKED and text == context.job.reason:
                expected, act = script.pop(0)
                assert expected in text
                act() if act else signal.set()

        watchdog = Timer(120, signal.set)
        watchdog.start()
        with self.patch.context() as patch:
            patch.setattr(JobContext, "say", act_when_parked)
            try:
                job = drive(self.project, self.number, signal)
            finally:
                watchdog.cancel()
        assert not script, job.reason
        return job

    def calls(self, verb):
        calls = map(str.split, (self.folder / "gh-calls").read_text().splitlines())
        return [call for call in calls if call[:2] == ["pr", verb]]

    def files(self, branch):
        return self.repo.git("--git-dir", self.bare, "ls-tree", "--name-only", branch).split()
