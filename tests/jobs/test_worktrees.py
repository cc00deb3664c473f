"""A job's worktree: what it borrows, that nothing writes through, and its removal."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from featledger.gate.dry_run import try_command
from featledger.git.scratch.runner import scratch_runner
from featledger.jobs import commits
from featledger.jobs.worktree import add_worktree, prepare, remove_worktree
from featledger.jobs.worktree_trial import compare_with_home
from featledger.model.config import Server
from featledger.model.secret_files import has_secret_name
from featledger.process.command import run_command
from featledger.servers.address import choose_address
from featledger.servers.turns import turn_at_fixed_ports
from featledger.testsuites.check import run_check
from scripted import item
from support import Repo, feature

WHERE = "import app; print(app.__file__)"


def fresh(repo, worker=0):
    folder, _ = add_worktree(repo.open(), 1, worker)
    tree = Repo(folder, init=False)
    assert prepare(tree.open(), repo.open(), Event()) is None
    return tree


def sh(tree, command):
    log = tree.root.parent / "log"
    outcome = run_command(command, cwd=tree.root, timeout=60, log=log, cancel=Event(), on_output=print)
    assert outcome.exit_code == 0, outcome.text
    return outcome.text.strip()


def proof_carries_over(tree, repo):
    ours, theirs = tree.open(), repo.open()
    config = theirs.read_config()
    ours.remember_python(config)
    return ours.code(config).fingerprint == theirs.code(config).fingerprint


def environment_with_editable_install(repo, folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "__editable__.app.pth").write_text(f"{repo.root}/src\n")
    (folder / "bin/tool").write_text(f"#!{folder}/bin/python\n{WHERE}\n")
    (folder / "bin/tool").chmod(0o755)
    repo.write("src/app.py", "")
    repo.write(".gitignore", ".venv/\n__pycache__/\n")
    repo.begin(item("A"))
    return site


def submodule_in(repo):
    library = Repo(repo.root.parent / "library")
    library.write("lib.txt", "one\n")
    library.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "sub")
    return library


@pytest.mark.parametrize("place", ["inside", "inside, with a space", "outside"])
@pytest.mark.slow
def test_an_editable_install_gives_the_worktrees_code_and_takes_no_writes(repo, place, monkeypatch):
    folder = repo.root.parent / "env" if place == "outside" else repo.root / ".venv"
    site = environment_with_editable_install(repo, folder)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    if "space" in place:
        monkeypatch.setenv("XDG_STATE_HOME", str(repo.root.parent / "Application Support"))
    tree = fresh(repo)
    ours = str(tree.root / "src/app.py")
    assert sh(tree, "tool") == sh(tree, f"python -c '{WHERE}'") == ours
    assert sh(tree, f"PYTHONPATH=elsewhere python -c '{WHERE}'") == ours
    if place != "outside":
        assert sh(tree, "env -i .venv/bin/tool") == ours
    assert proof_carries_over(tree, repo)
    sh(tree, """touch "$(python -c 'import site; print(site.getsitepackages()[0])')/added.py" """)
    sh(tree, "python -c 'import added'")
    assert not proof_carries_over(tree, repo)
    assert not (site / "added.py").exists() and commits.changed(tree.open()) == []
    with scratch_runner(tree.open().repository) as scratch:
        scratch.check_out(tree.git("rev-parse", "HEAD"))
        outcome, _ = scratch.run(run_check, f"python -c '{WHERE}'", timeout=60, cancel=Event())
        assert outcome.text.strip() == str(scratch.root / "src/app.py")


def test_proof_carries_over_until_the_worktrees_settings_differ(repo):
    repo.write(".gitignore", "node_modules\n.env\n")
    repo.write("app.py", "")
    repo.begin(item("A"))
    repo.write("node_modules/left/package.json", "{}")
    repo.write(".env", f"DB={repo.root}/data.db\n")
    tree = fresh(repo)
    assert proof_carries_over(tree, repo)
    tree.write(".env", "DB=elsewhere\n")
    assert not proof_carries_over(tree, repo)


def test_libraries_and_settings_are_private_copies(repo):
    shared = repo.root.parent / "shared.env"
    shared.write_text("KEY=1\n")
    repo.write(".gitignore", "node_modules\n.env\n")
    repo.write("packages/own/index.js", "")
    repo.begin(item("A"))
    repo.write("node_modules/left/index.js", "theirs")
    (repo.root / "node_modules/own").symlink_to("../packages/own")
    (repo.root / ".env").symlink_to(shared)
    repo.write(".env.local", f"DB={repo.root}/data.db\n")  # which they forgot to ignore
    tree = fresh(repo)
    assert (tree.root / ".env.local").read_text() == f"DB={tree.root}/data.db\n"
    sh(tree, f"for f in .env .env.local node_modules/*/index.js {repo.root}/new; do echo ours >> $f; done")
    assert (
        shared.read_text() == "KEY=1\n" and (repo.root / "node_modules/left/index.js").read_text() == "theirs"
    )
    assert repo.git("status", "--porcelain") == "?? .env.local"
    assert commits.changed(tree.open()) == ["packages/own/index.js", "new"]


@pytest.mark.slow
def test_a_dependency_that_one_agent_installed_follows_its_manifest(repo):
    repo.write(".gitignore", "node_modules\n")
    repo.write("package.json", "{}")
    repo.begin(item("A"))
    os.utime(repo.write("node_modules/.package-lock.json", "{}"), (1, 1))
    author, other = fresh(repo, 1), fresh(repo, 2)
    for name in ("package.json", "node_modules/.package-lock.json", "node_modules/new/index.js"):
        author.write(name, "new")
    for is_merged in (False, True):
        assert prepare(other.open(), repo.open(), Event()) is None
        assert (other.root / "node_modules/new").exists() == is_merged
        other.git("merge", "-q", author.commit())
    assert not (repo.root / "node_modules/new").exists()


def test_worktreeinclude_chooses_among_the_ignored_files(repo):
    repo.write(".gitignore", "*.env\ndist/\nnode_modules/\n.hooks/\n")
    repo.write(".worktreeinclude", "\ufeff# Comment\r\n*.env\r\n!prod.env\r\ndist/\r\ndraft.txt\r\n")
    repo.begin(item("A"))
    repo.git("config", "core.hooksPath", ".hooks")
    wanted = ["a/dev.env", "dist/app.js", "node_modules/left/index.js", ".hooks/pre-commit"]
    for name in (*wanted, "prod.env", "draft.txt"):
        repo.write(name, "text")
    tree = fresh(repo)
    assert [name for name in (*wanted, "prod.env", "draft.txt") if (tree.root / name).exists()] == wanted


@pytest.mark.slow
def test_setup_runs_again_only_when_the_dependencies_change(repo):
    repo.write(".featledger.toml", 'setup = "echo ran >> ../count"\n')
    repo.begin(item("A"))
    tree = fresh(repo)
    for name, runs in (("app.py", 1), ("requirements-dev.txt", 2), ("other.py", 2)):
        tree.write(name, "text")
        assert prepare(tree.open(), repo.open(), Event()) is None
        assert (tree.root.parent / "count").read_text().count("ran") == runs


@pytest.mark.slow
def test_a_job_stops_before_its_first_turn_and_says_what_the_worktree_lacks(night, repo):
    repo.write(".gitignore", "dist/\nout/\n")
    repo.write("dist/app.js", "built")
    repo.write("out/other.js", "built")
    repo.begin(feature("A", "passing", "grep built dist/app.js"), item("B"))
    job = night.run(worktree=True)
    assert job.state == "stopped" and not night.calls
    assert "It lacks dist, which git ignores" in job.reason and ".worktreeinclude" in job.reason
    assert repo.git("rev-list", "--all", "--count") == "1" and night.standings["A"] != "regressed"


def test_only_a_check_that_passes_at_home_stops_a_job(repo):
    repo.begin(item("A", "passing"))
    tree = fresh(repo)
    assert compare_with_home(tree.open(), repo.open(), Event()) is None
    repo.write("A.txt", "built")
    assert "uncommitted changes to A.txt" in compare_with_home(tree.open(), repo.open(), Event())


def test_a_worktree_is_removed_only_once_its_work_is_saved(repo):
    repo.write(".gitignore", ".env\n")
    repo.write(".env", "KEY=1")
    home = repo.begin(item("A"))
    tree, branch = fresh(repo), "featledger/job-1"
    tree.edit("A", status="active")
    assert "feature_list.json" in remove_worktree(home, tree.root, branch, records_saved=False)
    tree.write("work.py", "")
    assert "work.py" in remove_worktree(home, tree.root, branch)
    tree.git("checkout", "-q", "--detach")
    work = tree.commit()
    assert "on no branch" in remove_worktree(home, tree.root, branch)
    tree.git("checkout", "-qB", branch)
    assert remove_worktree(home, tree.root, branch) is None and not tree.root.parent.exists()
    assert repo.git("rev-parse", branch) == work and len(repo.git("worktree", "list").splitlines()) == 1
    repo.git("merge", "-q", branch)
    assert remove_worktree(home, tree.root, branch) is None and repo.git("branch") == "* main"


@pytest.mark.parametrize("ending", ["build", "echo half > half.txt"])
@pytest.mark.slow
def test_in_the_persons_tree_no_secret_is_committed_or_moved(night, repo, ending):
    repo.write(".env.production", "KEY=\n")
    repo.begin(item("A"))
    token = "ghp_" + "a1B2" * 9
    script = f"for f in .env .env.production notes.txt; do echo KEY={token} > $f; done; {ending}"
    job = night.run(script, worktree=False, tries=1)
    assert token not in repo.git("log", "--all", "-p")
    assert all(token in (repo.root / name).read_text() for name in (".env", ".env.production", "notes.txt"))
    said = ".env.production, .env, notes.txt may" if ending == "build" else f"{job.work[0].aside} (half.txt)"
    assert said in night.feed


@pytest.mark.slow
def test_each_worker_checks_its_own_server_although_the_port_is_fixed(repo):
    port = choose_address(Server(), set()).port
    start = f"{sys.executable} -m http.server --bind 127.0.0.1 {port}"
    repo.write(
        ".featledger.toml",
        f'[[server]]\nname = "web"\nstart = "{start}"\nready = "http://127.0.0.1:{port}/"\n',
    )
    repo.begin(item("A"))
    trees = [fresh(repo, worker) for worker in (1, 2, 3)]
    fetch = f"import urllib.request as r; r.urlopen('http://127.0.0.1:{port}/%d.txt')"

    def check(number):
        trees[number].write(f"{number}.txt", "")
        return try_command(trees[number].open(), f'{sys.executable} -c "{fetch % number}"').verdict

    with ThreadPoolExecutor(3) as threads, turn_at_fixed_ports(trees[0].root, Event()):
        others = [threads.submit(check, number) for number in (1, 2)]
        assert check(0) == "pass" and not any(each.done() for each in others)
    assert [each.result() for each in others] == ["pass", "pass"]


def test_which_names_look_like_secrets():
    secret = ".env a/.env.local prod.env .ENV id_ed25519 secrets.yaml config/credentials.json a.p12 .netrc"
    plain = ".env.example .env.local.sample id_rsa.pub secrets.py env.ts .env.d.ts credentials.yml.enc venv"
    assert [name for name in (*secret.split(), *plain.split()) if has_secret_name(name)] == secret.split()


def test_which_contents_look_like_secrets(repo):
    drawn, key = "h7Kq2ZpX9vLm4RtB", "-----BEGIN %s-----\n%s\n" + "a1B2" * 16
    keys = {
        "old.pem": key % ("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n"),
        "signing.asc": key % ("PGP PRIVATE KEY BLOCK", ""),
    }
    settings = {"jwt.key": drawn, "prod.tfvars": f'db_password = "{drawn}"', ".my.cnf": f"password={drawn}"}
    plain = {
        "cert.pem": key % ("CERTIFICATE", ""),
        "compose.yml": "DB_PASSWORD: changeThisPassword123\nAPI_TOKEN: ${API_TOKEN}",
        "settings.example.json": f'{{"password": "{drawn}"}}',
        "tests/login.json": f'{{"password": "{drawn}"}}',
        "REVISION": drawn,
    }
    repo.begin(item("A"))
    for tree, found in ((fresh(repo), keys), (repo, keys | settings)):
        for name, text in (keys | settings | plain).items():
            tree.write(name, text + "\n")
        assert set(commits.secrets(tree.open())) == set(found)


@pytest.mark.parametrize("worktree", [False, True])
@pytest.mark.parametrize("then", ["true", "git -C sub commit -qam Inside"])
@pytest.mark.slow
def test_work_inside_a_submodule_is_refused_and_kept(night, repo, worktree, then):
    submodule_in(repo)
    repo.git("config", "submodule.sub.ignore", "all")
    repo.git("commit", "-qm", "Add it")
    repo.begin(feature("A", command="grep two sub/lib.txt"))
    job = night.run(f"grep -q . sub/lib.txt && echo two > sub/lib.txt; {then}", worktree=worktree, tries=2)
    (work,) = job.work
    assert work.result == "blocked" and "inside the submodule sub" in night.prompts[1]
    assert repo.git("-C", "sub", "show", f"{work.aside}:lib.txt") == "two"
    assert (repo.root / "sub/lib.txt").read_text() == "one\n"


@pytest.mark.slow
def test_a_submodule_follows_the_worktree_and_may_move_to_a_published_commit(repo):
    library = submodule_in(repo)
    repo.begin(item("A"))
    library.write("lib.txt", "two\n")
    newer = library.commit()
    one, other = fresh(repo, 1), fresh(repo, 2)
    sh(one, f"git -C sub fetch -q && git -C sub checkout -q {newer}")
    assert prepare(one.open(), repo.open(), Event()) is None
    assert commits.changed(one.open()) == ["sub"] and not commits.submodule_refusal(one.open(), ["sub"])
    other.git("merge", "-q", one.commit())
    assert prepare(other.open(), repo.open(), Event()) is None
    assert Path(other.root, "sub/lib.txt").read_text() == "two\n"
    assert remove_worktree(repo.open(), other.root, None) is None
    assert (repo.root / "sub/lib.txt").read_text() == "one\n"


@pytest.mark.slow
def test_the_person_is_told_of_a_submodule_that_a_job_moved(night, repo):
    library = submodule_in(repo)
    repo.begin(item("A"))
    library.write("lib.txt", "two\n")
    job = night.run(f"git -C sub fetch -q; git -C sub checkout -q {library.commit()}; build", worktree=None)
    assert job.passed == 1 and "`git submodule update --init -- sub`" in job.reason


@pytest.mark.parametrize("place", ["inside", "outside"])
@pytest.mark.slow
def test_pip_removes_nothing_from_the_persons_python(repo, place):
    folder = repo.root.parent / "env" if place == "outside" else repo.root / ".venv"
    site = environment_with_editable_install(repo, folder)
    (site / "pip.pth").write_text(f"{Path(pytest.importorskip('pip').__file__).parents[1]}\n")
    (site / "kept.py").touch()
    (info := site / "kept-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: kept\nVersion: 1\n")
    (info / "RECORD").write_text("kept.py,,\nkept-1.dist-info/METADATA,,\nkept-1.dist-info/RECORD,,\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        tree = fresh(repo)
        said = sh(tree, f"{folder}/bin/python -m pip uninstall -y kept 2>&1 || true")
    assert (site / "kept.py").exists()
    assert ("Successfully uninstalled" if place == "inside" else "removes nothing") in said


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["node", "python"])
def test_a_package_that_an_agent_installed_comes_along_only_once_it_is_declared(repo, kind):
    manifest = "package.json" if kind == "node" else "requirements.txt"
    site = "node_modules" if kind == "node" else ".venv/lib/python3/site-packages"

    def install(tree, name, needs="nothing"):
        tree.write(f"{site}/{name}/code", "")
        if kind == "node":
            tree.write(f"{site}/{name}/package.json", f'{{"dependencies": {{"{needs}": "1"}}}}')
            return tree.write(f"{site}/.package-lock.json", name)
        tree.write(f"{site}/{name}-1.dist-info/METADATA", f"Requires-Dist: {needs}>=1\n")
        return tree.write(f"{site}/{name}-1.dist-info/RECORD", f"{name}/code,,\n")

    repo.write(".gitignore", "node_modules\n.venv\n")
    repo.write(manifest, "")
    repo.begin(item("A"))
    repo.write(".venv/pyvenv.cfg", "")
    os.utime(install(repo, "own"), (1, 1))
    author, other = fresh(repo, 1), fresh(repo, 2)
    for package in (("stray",), ("inner_part",), ("wanted", "Inner.Part")):
        install(author, *package)
    for declared, has_stray in (("wanted", False), ("wanted stray", True)):
        author.write(manifest, declared)
        other.git("merge", "-q", author.commit())
        assert prepare(other.open(), repo.open(), Event()) is None
        assert all((other.root / site / name / "code").exists() for name in ("own", "wanted", "inner_part"))
        assert (other.root / site / "stray").exists() == has_stray
