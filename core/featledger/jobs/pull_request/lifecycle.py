"""The Pull request phase: open one for the job's branch, answer its reviewers, merge it, and sweep."""

from collections.abc import Callable
from functools import cached_property, partial

from featledger.agents.held_back import why_held
from featledger.gate.verification import verify_all
from featledger.git.commits import is_ancestor
from featledger.git.remotes import Remote, RemoteError
from featledger.git.worktrees import force_checkout
from featledger.jobs.consent import require_push_allowed
from featledger.jobs.context import Halt, JobContext
from featledger.jobs.limits import REVIEW_ROUNDS
from featledger.jobs.pull_request import text
from featledger.jobs.pull_request.gh import GitHub, NotLoggedIn, PullRequest, Remark
from featledger.jobs.pull_request.reviewers import Reviewers, as_comments, obstacle, unanswered
from featledger.model.errors import NothingToRun
from featledger.model.jobs import Phase
from featledger.model.runs import Proof, Verdict
from featledger.model.snapshot import Entry, Snapshot, list_ids
from featledger.model.text import plural, shorten
from featledger.snapshot.build import take_snapshot

POLL_SECONDS = 60.0
ROUNDS = REVIEW_ROUNDS
FAILURES = 3  # in a row
NETWORK_FAILURES = 24 * 60

Action = Callable[[], Phase | None]


def step(context: JobContext, snapshot: Snapshot) -> Phase | None:
    return _PullRequestPhase(context).run()


class _PullRequestPhase:
    """Polls GitHub. Each poll gives a reason to stay parked, or an action in the job's tree."""

    def __init__(self, context: JobContext) -> None:
        assert context.job.branch
        self._context, self._branch = context, context.job.branch
        self._remote = Remote.find(context.project.root)
        # Whatever is committed in the worktree while the job is parked has not been swept.
        self._head = context.project.head().commit or "HEAD"
        self._record = context.progress.pull_request
        self._failures = self._network_failures = 0
        self._found: str | Action = ""

    def run(self) -> Phase | None:
        if self._record.taking:
            return self._take_in(self._record.taking)
        self._found = self._try_to_poll()
        while isinstance(self._found, str):
            self._park(self._found)
        return self._found()

    def _park(self, reason: str) -> None:
        just_polled = iter([True])

        def has_changed() -> bool:
            if not next(just_polled, False):
                self._found = self._try_to_poll()
            return self._found != reason

        self._context.park(reason, has_changed, every=POLL_SECONDS)

    @cached_property
    def _github(self) -> GitHub:
        return GitHub.find(self._remote.root, self._remote.address)

    @cached_property
    def _reviewers(self) -> Reviewers:
        return Reviewers(self._github, self._context.job.setup.reviewers)

    @cached_property
    def _regressed(self) -> list[Entry]:
        return [entry for entry in self._context.snapshot().entries if entry.proof is Proof.REGRESSED]

    def _try_to_poll(self) -> str | Action:
        try:
            found = self._poll()
        except NotLoggedIn as error:
            return f"{error.message} The job then goes on."
        except RemoteError as error:
            self._network_failures += error.may_pass
            self._failures += not error.may_pass
            if self._failures >= FAILURES or self._network_failures >= NETWORK_FAILURES:
                raise Halt(f"{error.message} The work is on {self._branch}.") from error
            # A network's messages differ from try to try, and each new reason is a line in the feed.
            return f"{'GitHub cannot be reached.' if error.may_pass else error.message} The job tries again."
        self._failures = self._network_failures = 0
        return found

    def _poll(self) -> str | Action:
        url = self._context.job.pull_request or self._open()
        if url is None:
            return partial(self._finish, "The job made no commit, so there is no pull request.")
        pull, name = self._github.view(url), f"Pull request #{url.rpartition('/')[2]}"
        if pull.state == "MERGED":
            return partial(self._after_merge, pull, name, self._fetch_merge(pull))
        if pull.state == "CLOSED":
            raise Halt(f"{name} was closed without a merge. The work is on {self._branch}.")
        if not is_ancestor(self._remote.root, pull.head, self._head):
            theirs = self._remote.tip(self._record.branch)
            if theirs and not is_ancestor(self._remote.root, theirs, self._head):
                return partial(self._take_in, theirs)
        if pull.head != self._head and self._record.pushed != self._head:
            self._push()
            return self._poll()
        remarks = self._reviewers.remarks(pull)
        if new := unanswered(remarks, self._record.routed):
            return partial(self._send_back, new, name)
        if pull.head != self._head:
            return f"{name} is waiting: it does not show the job's last commit, {self._head[:7]}."
        if reason := obstacle(pull, remarks, self._reviewers.names):
            return f"{name} is waiting: {reason}."
        if broken := [entry for entry in self._regressed if entry.key not in self._record.disclosed]:
            return f"{name} is left for a person to merge: {list_ids(broken)} broke after it was opened."
        if self._record.merge_asked == self._head:
            return f"{name} is waiting: it was put in the merge queue."
        self._github.merge(url, self._head)
        self._record.merge_asked = self._head
        return self._poll()

    def _open(self) -> str | None:
        context, job = self._context, self._context.job
        if self._head == job.from_commit:
            return None
        branch = self._record.branch = self._record.branch or self._free_name()
        url = self._github.pull_request_for(branch, self._head)
        self._record.disclosed = [entry.key for entry in self._regressed]
        if url is None:
            self._push()
            base = job.from_branch if job.from_branch and self._remote.tip(job.from_branch) else None
            url = self._github.create(
                branch,
                base or self._github.default_branch,
                text.title(job),
                text.body(job, context.snapshot()),
                self._reviewers.names,
            )
        context.save(pull_request=url)
        context.say("job", f"The pull request is {url}")
        return url

    def _free_name(self) -> str:
        """A name for the branch that is free on the remote. Every clone numbers its jobs from 1."""
        tip = self._remote.tip(self._branch)
        is_ours = tip is None or is_ancestor(self._remote.root, tip, self._head)
        return self._branch if is_ours else f"{self._branch}-{self._head[:7]}"

    def _push(self) -> None:
        branch, job = self._record.branch, self._context.job
        if not self._record.pushed:
            require_push_allowed(self._context.project, job.setup, job)
        self._remote.push(self._head, branch)
        self._record.pushed = self._head
        self._context.save()
        self._context.say("job", f"Pushed {self._head[:7]} to {self._remote.name}/{branch}.")

    def _send_back(self, remarks: list[Remark], name: str) -> Phase:
        if self._record.rounds >= ROUNDS:
            raise Halt(f"{name} has new comments after {ROUNDS} rounds. It is left open for a person.")
        authors = ", ".join(dict.fromkeys(remark.author for remark in remarks))
        self._context.say("sent_back", f"{name} has {plural(len(remarks), 'new comment')} from {authors}.")
        # The driver saves these together with the next phase.
        self._record.rounds += 1
        self._record.routed += [remark.id for remark in remarks]
        return self._context.send_back(as_comments(remarks))

    def _take_in(self, commit: str) -> Phase:
        self._record.taking = commit
        self._context.save()
        self._remote.merge(commit)
        self._context.say(
            "job", f"Someone pushed {commit[:7]} to the branch. It is verified before any merge."
        )
        self._record.taking = ""
        return Phase.SMOKE

    def _fetch_merge(self, pull: PullRequest) -> str:
        tip = self._remote.tip(pull.base)
        if tip is None:
            raise RemoteError(f"It was merged, but {self._remote.name} has no branch {pull.base} to verify.")
        return tip

    def _after_merge(self, pull: PullRequest, name: str, tip: str) -> Phase | None:
        by = f" by {pull.merged_by}" if pull.merged_by and not self._record.merge_asked else ""
        self._context.say("job", f"{name} was merged{by}. Verifying {pull.base} at {tip[:7]}.")
        holds, found = _sweep_merged(self._context, tip)
        said = f"{name} was merged{by}. On {pull.base} at {tip[:7]}, {found}."
        was_sent = self._head in (self._record.pushed, pull.head)  # a squash or a rebase keeps no commit
        if not was_sent and not is_ancestor(self._remote.root, self._head, tip):
            said += f" The job's last commit came too late, and is only on {self._branch}."
        if not holds:
            raise Halt(said)
        return self._finish(said)

    def _finish(self, said: str) -> Phase | None:
        self._context.say("job", said)
        self._context.progress.pull_request_end = said
        return Phase.EVALUATE


def _sweep_merged(context: JobContext, commit: str) -> tuple[bool, str]:
    """Sweeps the base, which may have moved. Gives whether all that passes there holds, and a summary."""
    context.progress.visiting = commit
    context.save()
    _switch(context, commit)
    try:
        results = verify_all(context.project, skip_verified=True, cancel=context.cancel).results
        context.raise_if_stopped()
        verified = sum(entry.proof is Proof.VERIFIED for entry in take_snapshot(context.project).entries)
    except NothingToRun:
        return True, "no passing item has a command to run"
    finally:
        return_to_branch(context)
    bad = [result for result in results if not result.passed]
    if not bad:
        return True, f"{plural(verified, 'item')} verified, and nothing broke"
    if bad[0].verdict is Verdict.CHECK_FAILED:
        return False, "the project check fails"
    said = (
        why_held(each) if each.objections else f"{each.id} does not pass ({each.verdict})" for each in bad
    )
    return False, shorten(", ".join(said), 300)


def return_to_branch(context: JobContext) -> None:
    """Checks the job's branch out again after the sweep, or after a kill during it."""
    if context.job.branch and context.progress.visiting:
        _switch(context, context.job.branch)
        context.progress.visiting = None
        context.save()


def _switch(context: JobContext, target: str) -> None:
    """Checks out by force, which drops the sweep's own demotions. All of the job's work is committed."""
    force_checkout(context.project.root, target)
