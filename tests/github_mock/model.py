"""What the fake GitHub holds and allows: a JSON file, and a bare repository beside it."""

import fcntl
import json
import subprocess
from contextlib import contextmanager

import tracker_model

NUMBER = 7  # of the one pull request that can be opened
METHODS = {"MERGE": "mergeCommitAllowed", "REBASE": "rebaseMergeAllowed", "SQUASH": "squashMergeAllowed"}
FORBIDDEN = "Resource not accessible by personal access token"


class Refusal(Exception):
    """GitHub's no, in the words that users report."""


def create(file, site):
    state = {
        "repository": {"url": f"{site}/acme/shop", "defaultBranchRef": {"name": "main"}}
        | dict.fromkeys(METHODS.values(), True),
        "pull": None,
        "others": [],  # pull requests that can only be listed
        "inline": [],  # review comments
        "checks": [],  # check runs, and commit statuses, which have a `context`
        "writers": [],
        "team": [],  # acme/web
        "linear_history": False,  # a rule of the base, which the repository's settings do not show
        "fine_grained": False,  # such a token cannot read check runs
        "trouble": None,  # the HTTP status and message that every request gets
    }
    file.write_text(json.dumps(state | tracker_model.empty()))


@contextmanager
def changing(file):
    """Gives the GitHub in this file, and saves it afterwards."""
    with file.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        github = Model(file.with_suffix(".git"), json.loads(file.read_text()))
        yield github
        file.write_text(json.dumps(github.state))


class Model:
    """Records have the names of GitHub's GraphQL API."""

    def __init__(self, bare, state):
        self.bare, self.state = bare, state

    def git(self, *words):
        return subprocess.check_output(["git", "--git-dir", self.bare, *words], text=True).strip()

    def pull(self):
        pull = self.state["pull"]
        if "headRefOid" in pull:
            return pull
        return pull | {"headRefOid": self.git("rev-parse", pull["headRefName"])}

    def pulls(self, branch, states):
        pulls = [*self.state["others"], *([self.pull()] if self.state["pull"] else [])]
        return [pull for pull in pulls if pull["headRefName"] == branch and pull["state"] in states]

    def open(self, branch, base, title, body=""):
        if self.state["pull"]:
            raise Refusal(f"A pull request already exists for acme:{branch}.")
        self.state["pull"] = {
            "id": "PR",
            "number": NUMBER,
            "url": f"{self.state['repository']['url']}/pull/{NUMBER}",
            "state": "OPEN",
            "title": title,
            "body": body,
            "headRefName": branch,
            "baseRefName": base,
            "isCrossRepository": False,
            "isDraft": False,
            "mergeable": "MERGEABLE",
            "mergeStateStatus": "CLEAN",
            "reviewDecision": None,
            "reviewRequests": [],
            "reviews": [],
            "comments": [],
            "mergedBy": None,
        }
        return self.pull()

    def request_reviews(self, logins):
        self.state["pull"]["reviewRequests"] += [{"login": login} for login in logins]

    def may_read(self, check):
        return "context" in check or not self.state["fine_grained"]

    def merge(self, login, method="MERGE", expected_head=None):
        """Merges, even past a failing check, as GitHub does with one that no rule requires."""
        pull = self.pull()
        base, head = pull["baseRefName"], pull["headRefOid"]
        if expected_head not in (None, head):
            raise Refusal("Head branch was modified. Review and try the merge again.")
        linear = self.state["linear_history"] and method == "MERGE"
        if linear or not self.state["repository"][METHODS[method]]:
            kind = "Merge commits" if method == "MERGE" else f"{method.title()} merges"
            raise Refusal(f"{kind} are not allowed on this repository.")
        if method == "REBASE" and not pull.get("canBeRebased", True):
            raise Refusal("This branch can't be rebased")
        tree = self.git("merge-tree", "--write-tree", base, head)
        parents = ["-p", base, *(["-p", head] if method == "MERGE" else [])]
        identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@github.invalid"]
        commit = self.git(*identity, "commit-tree", tree, "-m", method, *parents)
        self.git("update-ref", f"refs/heads/{base}", commit)
        self.git("update-ref", f"refs/pull/{NUMBER}/head", head)
        self.state["pull"] = pull | {"state": "MERGED", "mergedBy": {"login": login}}
