"""What a user does with a release to make each stored project that test_stored.py opens."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

from github_mock import programs

CONFIG = """check = "test ! -e broken"
timeout = 120
ignore = ["*.tmp"]
lint = ["*.txt: test -s {file}"]
protect = ["migrations/"]

[run]
agent = "bash agent.sh"
tries = 2
"""

# It is committed, so that a resumed job finds it. A story adds the turns that differ from honest work.
AGENT = """turn="$FEATLEDGER_PHASE $FEATLEDGER_ITEM"
cat > "../prompt $turn"
echo "$turn" >> ../turns
try=$(grep -cxF "$turn" ../turns)
hang() { touch ../hanging; sleep 600; }
if [ -n "$RECORDING" ]; then
  case "$turn $try" in
    %s
  esac
fi
case $FEATLEDGER_PHASE in
  plan) echo '{"plan": "Cards first",
    "items": [{"description": "A shopper pays by card", "command": "grep built F3.txt"}]}';;
  review) echo '{"verdict": "approve", "comments": []}';;
  evaluate) echo '{"lessons": ["Build before you test"]}';;
  *) if [ -e broken ]; then rm broken; else echo built > "$FEATLEDGER_ITEM.txt"; fi
    echo '{"type": "result", "subtype": "success", "is_error": false, "result": "Built it",
      "total_cost_usd": 0.25, "usage": {"input_tokens": 100, "output_tokens": 20}}' | tr -d '\\n'; echo;;
esac
"""

WORDINGS = {
    "F1": "A shopper searches the catalogue",
    "F2": "A visitor signs in with a link",
    "PROVEN": "A shopper saves a basket for the café",
    "BROKEN": "An owner exports last month's orders",
    "WALKED": "The logo looks sharp on a phone",
    "BLOCKED": "A buyer gets a receipt by mail",
    "REWORDED": "A clerk refunds an order in full",
    "CLAIMED": "The footer names the shop",
    "ACTIVE": "A courier scans a parcel",
    "RETIRED": "A shopper orders by fax",
}


def item(id, has_command=True):
    command = {"verification": f"grep built {id}.txt"} if has_command else {}
    return {
        "id": id,
        "description": WORDINGS[id],
        "steps": ["Open the shop"],
        "status": "not_started",
    } | command


def begin(repo, turns):
    repo.write(".featledger.toml", CONFIG)
    repo.write("agent.sh", AGENT % "\n    ".join(f'"{turn}") {does};;' for turn, does in turns.items()))
    repo.write("BACKLOG.md", "# Backlog\n\n")
    repo.write_ledger(item("F1"), item("F2"))
    repo.commit("Plan the shop")


def featledger(repo, *args, code=0):
    done = subprocess.run(["featledger", *args, "--json"], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == code, done
    return json.loads(done.stdout)


@contextmanager
def job_killed_at_the_end(repo, *args, **variables):
    env = os.environ | {"RECORDING": "1"} | variables
    job = subprocess.Popen(["featledger", "run", *args], cwd=repo.root, env=env)
    try:
        yield
    finally:
        job.kill()
        job.wait()


def wait_until(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.2)


def wait_until_parked(repo):
    wait_until(lambda: (featledger(repo, "job") or {}).get("state") == "parked")


def wait_until_hanging(repo):
    wait_until((repo.root.parent / "hanging").exists)


def worked(repo):
    """A finished job, and then one item in each condition."""
    begin(repo, {"code F2 1": "exit"})
    with job_killed_at_the_end(repo):
        wait_until(lambda: (featledger(repo, "job") or {}).get("state") == "finished")
    more = [item(id, id not in ("WALKED", "CLAIMED")) for id in WORDINGS if id.isalpha()]
    repo.write_ledger(*repo.items(), *more)
    for id in ("PROVEN", "BROKEN", "REWORDED"):
        repo.write(f"{id}.txt", "built\n")
    featledger(repo, "accept", "--all", "--yes")
    featledger(repo, "start", "ACTIVE")
    featledger(repo, "verify", "BROKEN")
    repo.commit("Export the orders")
    repo.write("BROKEN.txt", "lost\n")
    repo.commit("Tidy the export")
    repo.write("draft.txt", "not committed\n")
    featledger(repo, "verify", "BROKEN", code=1)
    featledger(repo, "verify", "PROVEN")
    featledger(repo, "attest", "WALKED", "--note", "Sharp at 3x", "--yes")
    featledger(repo, "claim", "CLAIMED", "--note", "Saw the footer")
    featledger(repo, "block", "BLOCKED", "--reason", "Needs the mail server")
    featledger(repo, "insight", "add", "Seed the catalogue first")
    repo.edit("REWORDED", description="A clerk refunds an order")
    featledger(repo, "verify", "REWORDED")
    featledger(repo, "deprecate", "RETIRED", "--reason", "Nobody has one", "--yes")
    featledger(repo, "edit", "BLOCKED", "--description", "A buyer gets a receipt as a PDF", "--yes")
    featledger(repo, "undo", "--yes")


def killed_coding(repo):
    """In a second try, after a plan, a question and a note, with an agent that has just cheated."""
    ask = "featledger backlog add 'Which index?'; featledger block F1 --reason Asked; exit"
    cheat = "echo half > half.txt; perl -pi -e 's/not_started/passing/; s/ by card//' feature_list.json; hang"
    begin(repo, {"code F1 1": ask, "code F2 1": "exit", "code F2 2": cheat})
    with job_killed_at_the_end(repo, "Take payments", "--phases", "plan,evaluate"):
        wait_until_parked(repo)
        featledger(repo, "accept", "--all", "--yes")
        wait_until_hanging(repo)
        featledger(repo, "job", "note", "Use the existing mailer")


def killed_reviewing(repo):
    """In a review with the project's own prompt, after the reviewer has changed the code."""
    repo.write(".featledger/prompts/review.md", "Review this as a grocer would.\n")
    begin(repo, {"review F2 1": "echo scribble > scribble.txt; hang"})
    with job_killed_at_the_end(repo, "--phases", "review"):
        wait_until_hanging(repo)


def killed_repairing(repo):
    """While the agent mends a red project check."""
    repo.write("broken", "")
    begin(repo, {"code code 1": "hang"})
    with job_killed_at_the_end(repo, "--max-iterations", "2"):
        wait_until_hanging(repo)


def killed_parked(repo):
    """While its plan waits for a person."""
    begin(repo, {})
    with job_killed_at_the_end(repo, "Take payments", "--phases", "plan", "--max-iterations", "1"):
        wait_until_parked(repo)


def killed_limited(repo):
    """While it waits for a usage limit to lift, with work half done."""
    begin(repo, {"code F1 1": "echo half > half.txt; echo 'You have hit your usage limit.' >&2; exit 1"})
    with job_killed_at_the_end(repo):
        wait_until_parked(repo)


def stand_in_for_github(repo):
    """Gives the repository a remote beside it, and returns the variables that make `gh` answer for that."""
    folder = repo.root.parent
    programs.stand_in(folder)
    repo.git("clone", "-q", "--bare", "--single-branch", ".", "../hub.git")
    repo.git("remote", "add", "origin", folder / "hub.git")
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def killed_in_pull_request(repo):
    """In a worktree, while its pull request waits for a reviewer."""
    begin(repo, {})
    with job_killed_at_the_end(
        repo, "--phases", "pull-request", "--request-review", "ann", **stand_in_for_github(repo)
    ):
        wait_until_parked(repo)


STORIES = (
    worked,
    killed_coding,
    killed_reviewing,
    killed_repairing,
    killed_parked,
    killed_limited,
    killed_in_pull_request,
)
