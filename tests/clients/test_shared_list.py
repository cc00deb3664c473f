"""Two jobs, each with another real client, on one ledger."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clients.launchers import CLIENTS, TIMEOUT
from clients.mock_model import MockModel
from featledger.jobs.control import jobs_of
from support import Repo, feature

NAMES = ["claude", "codex"]
IDS = ["F1", "F2", "F3", "F4"]
# Each waits until the other has an item too, so that the jobs surely overlap. A sandbox may write the store.
BUILD = """
store=$(git rev-parse --git-common-dir)/featledger
touch "$store/met-$1"
until [ "$(ls "$store" | grep -c ^met-)" = 2 ]; do sleep 0.1; done
echo "built by $1" > "$FEATLEDGER_ITEM.txt"
featledger verify "$FEATLEDGER_ITEM"
"""


def test_two_clients_share_one_list(install, folder):
    repo = Repo(folder / "shop")
    repo.write("build.sh", BUILD)
    project = repo.begin(*(feature(id, command=f"grep -q built {id}.txt") for id in IDS))

    def run(name):
        with MockModel() as model:
            client = CLIENTS[name](install, folder / name, model.url)
            client.put(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
            model.script += [*client.shell(f"bash build.sh {name}"), "Built."] * len(IDS)
            command = [Path(sys.executable).with_name("featledger"), "run", "--agent", name]
            streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
            return subprocess.run(command, cwd=repo.root, env=client.environment, timeout=TIMEOUT, **streams)

    with ThreadPoolExecutor(2) as threads:
        ends = list(threads.map(run, NAMES))
    assert [done.returncode for done in ends] == [0, 0], "\n".join(done.stdout + done.stderr for done in ends)

    builders = [(turn.id, job.setup.agent) for job in jobs_of(project) for turn in job.turns]
    assert sorted(id for id, _ in builders) == IDS
    assert {name for _, name in builders} == set(NAMES)
    for id, name in builders:
        assert repo.git("show", f"HEAD:{id}.txt") == f"built by {name}"
    assert sorted(line[:2] for line in repo.git("log", "--format=%s").splitlines()[:-1]) == IDS
    assert not repo.git("status", "--porcelain")
    assert repo.json("status")["counts"]["passing"] == len(IDS)
