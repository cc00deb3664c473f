"""What a finished search tells the user."""

from collections.abc import Mapping, Sequence

from featledger.harness.blame.bisection import Break
from featledger.history.plumbing import changed_between, shallow_commits
from featledger.model.excerpts import name_some
from featledger.model.runs import Blame, Verdict
from featledger.model.text import one_line, plural, printable, shorten
from featledger.repo.git import Repository, git_output
from featledger.runner import Judgement

_MOST_NAMED = 6


def never_passed(
    repository: Repository, judged: Mapping[str, Judgement], total: int, left_out: Sequence[str]
) -> Blame:
    failed = sum(judgement.verdict is Verdict.FAIL for judgement in judged.values())
    where = "at any commit" if len(judged) == total else f"at the {len(judged)} of {total} commits tried"
    message = f"Cannot tell: the check never passed {where}"
    message += f" ({len(judged) - failed} could not run it)." if failed < len(judged) else "."
    if shallow_commits(repository):
        message += " The clone is shallow: `git fetch --unshallow` brings the older commits."
    if left_out:
        named = one_line(name_some(left_out, _MOST_NAMED))
        message += f" If it needs the ignored {named}, let the command make that."
    return Blame(message)


def describe_break(
    repository: Repository,
    found: Break,
    parents: Mapping[str, Sequence[str]],
    verdicts: Mapping[str, Verdict],
) -> Blame:
    commit, *skipped = found.suspects
    if skipped:
        suspects = found.suspects[::-1]
        named = name_some([each[:7] for each in suspects], _MOST_NAMED)
        return Blame(
            f"Cannot tell which of {len(suspects)} commits broke it: {named}. "
            f"The check passes at {found.good[:7]}, fails at {commit[:7]}, and could not run between them.",
            suspects=suspects,
        )
    facts = git_output(repository.root, "log", "-1", "--no-show-signature", "--format=%ct %s", commit, "--")
    committed, _, subject = one_line(facts.decode(errors="replace")).partition(" ")
    message = f"Broke in {commit[:7]} “{shorten(subject, 100)}”"
    message += f", merged in {found.merge[:7]}." if found.merge else "."
    if len(parents[commit]) > 1:
        alone = all(verdicts.get(parent) is Verdict.PASS for parent in parents[commit])
        message += " It is a merge, and " + (
            "each side passes alone." if alone else "no commit on either side can be told to have done it."
        )
    if found.untried:
        message += f" It was not run at {plural(found.untried, 'later commit')}."
    files = [printable(name) for name in changed_between(repository.root, found.good, commit)]
    return Blame(message, commit, subject, float(committed), files)
