import shlex
import subprocess
import sys

import pytest

from featledger.shell.infallible import cannot_fail
from featledger.shell.strict import strict

PYTHON = shlex.quote(sys.executable)
# Each must pass when CHECK does, and fail when it fails.
FORMS = [
    "CHECK; rm -f tmp.db",
    "CHECK\necho done # é",
    "echo é; CHECK # a remark\n\ntrue\n",
    "CHECK && echo ok; rm -f tmp.db",
    "cd . && CHECK; cd ..",
    "CHECK; exit 0",
    "CHECK || echo failed; ls",
    "CHECK || echo FAIL; rm -f tmp.db",
    "CHECK && echo PASS || echo FAIL; ls",
    'CHECK || echo "a -> $?" >&2; ls',
    "CHECK || { echo failed; cat no.log | tail -1; }; ls",
    "false || CHECK || cat /dev/null | tail -1; ls",
    "(CHECK || printf failed) && ls",
    "for n in 1 2; do CHECK || echo failed; done",
    "bash -c 'CHECK || echo failed'; ls",
    "false || true; false || :; false || ls; rm no.db || echo none; CHECK",
    "test -f a || echo 1 > a; n=$(false || echo 0); CHECK",
    "false && exit 1 || echo refused; CHECK",
    "CHECK && echo X > f; touch f; grep -q X f && rm f; ls",
    "CHECK; exec true",
    "diff <(CHECK) /dev/null",
    "cmp <(CHECK; true) <(true) && true",
    "exec > log; CHECK; true",
    'test -z "$(CHECK)"',
    '[ -z "$(CHECK)" ] && [[ -z $(grep a /dev/null) ]]',
    "bash <<'END'\nCHECK\ntrue\nEND",
    "sh <<END\nCHECK\ntrue\nEND\ntrue",
    "CHECK; if true; then exit; fi; true",
    'CHECK; echo "exit $?"; true',
    "sleep 30 & CHECK; kill $!",
    "sleep 30 & pid=$!; CHECK; kill $pid; wait $pid",
    "sleep 30 & CHECK; kill %1; wait",
    "true & wait $!; CHECK; kill $!",
    "CHECK & true & wait",
    "for n in 1 2; do CHECK & done; wait; echo done",
    "CHECK & wait $!; true",
    "CHECK; true &",
    "(CHECK; true) && true",
    "(CHECK; true) || exit 1",
    "{ CHECK; true; } > out 2>&1; cat out",
    "{ CHECK; true; } | cat",
    "for c in CHECK true; do $c; done",
    "for ((i=0; i<2; i++)); do CHECK; true; done",
    "printf 'CHECK\\ntrue\\n' | while read c; do $c; done",
    "i=0; while [ $i -lt 2 ]; do ((i++)); CHECK; done; true",
    "for n in 1 2; do CHECK && break; sleep 0; done",
    "for n in 1 2; do test -f tried && CHECK && exit 0; touch tried; done; exit 1",
    "for c in false CHECK; do $c && break; done; true",
    "if true; then CHECK; true; else true; fi",
    "if false; then true; elif false; then true; else CHECK; true; fi",
    "case a in a) CHECK; true;; esac",
    "f() { CHECK; return 0; }; f; true",
    "bash -c 'CHECK; true'",
    "sh -c 'CHECK; true'",
    "bash -c 'CHECK | cat'",
    'c=CHECK; env A=1 bash -c "$c; echo \\"\\$A\\" $c"',
    "bash -c \"sh -c 'CHECK; true'; true\"",
    "eval 'CHECK; true'",
    "CHECK; eval 'true; true'",
    "out=$(CHECK; echo a); echo $out",
    "out=`CHECK; echo a`",
    'echo "a $(CHECK) $(true)"',
    "export OUT=$(CHECK); true",
    "cat > f <<END\na; b\nEND\nCHECK\ngrep -qx 'a; b' f",
    "CHECK <<END\na\nEND\ntrue",
    "cat > f <<END; CHECK; true\na\nEND",
    "! ( ! CHECK ); true",
    "time { CHECK; true; }",
    "set -euo pipefail; CHECK && true; true",
    "set +e; false; set -e; CHECK; true",
    "CHECK; false || exit 0",
    "false; test $? -eq 1; CHECK; true",
    "false; case $? in 1) CHECK;; esac; true",
    "false; if [ $? = 1 ]; then CHECK; fi",
    "false; echo $? > rc; grep -q 1 rc; CHECK",
    'test "$(false; echo $?)" = 1; CHECK',
    "false | true; test ${PIPESTATUS[0]} = 1 && CHECK",
    "CHECK; rc=$?; cat no.log; exit $rc",
    "rm no.db; mkdir .; CHECK",
    "pkill -P $$ nothing; CHECK; pkill -P $$ nothing",
    "[ -f .env ] && . .env; [ -d x ] && npm install; CHECK",
    "grep -q oops /dev/null && { echo found; exit 1; }; CHECK",
    "n=$(grep -c oops /dev/null); test $n = 0; CHECK",
    "echo 'false; f() { false; true; }' > lib; . ./lib; f; CHECK",
    "trap 'rm -f x' EXIT; CHECK; true",
    "seq 200000 | grep -q 1 && CHECK",
    "true && seq 200000 2>&1 | head -1 | grep -q 1 > out; CHECK",
    "yes | head -1; CHECK",
    "set -eu; yes | head -1; CHECK",
    "{ seq 200000; CHECK; } | head -1",
    "! seq 200000 | grep -q 1 || CHECK",
    f"{PYTHON} -c 'print(\"a\\n\" * 200000)' | grep -q a && CHECK",
    f"{PYTHON} -c 'while True: print(\"a\" * 999)' | head -1 && CHECK",
]


def run(command, folder):
    folder.mkdir(exist_ok=True)
    arguments = ["bash", "-o", "pipefail", "-c", strict(command)]
    return subprocess.run(arguments, cwd=folder, stdin=subprocess.DEVNULL, timeout=60).returncode


@pytest.mark.parametrize("form", FORMS)
def test_the_result_is_that_of_the_check(form, tmp_path):
    assert run(form.replace("CHECK", "true"), tmp_path / "good") == 0
    assert run(form.replace("CHECK", "false"), tmp_path / "bad") == 1
    assert cannot_fail(form.replace("CHECK", "false")) is None


def test_clean_up_runs_and_the_first_failure_gives_the_status(tmp_path):
    assert run("touch tmp.db; (exit 7); (exit 3); rm -f tmp.db", tmp_path) == 7
    assert not (tmp_path / "tmp.db").exists()


def test_a_comparison_counts_although_clean_up_follows_it(tmp_path):
    assert run("touch f; grep -q X f && rm f; ls", tmp_path) == 1
    assert run("[ -f gone ] && rm gone; ls", tmp_path) == 0


def test_a_kill_with_no_other_check_shows_that_the_server_died(tmp_path):
    assert run("false & while kill -0 $!; do :; done; true", tmp_path) == 0
    assert run("kill 2147483647; wait", tmp_path) == 1


@pytest.mark.parametrize(
    "command",
    [
        "set +e; false; true",
        "false || true; true",
        "false && echo PASS || echo FAIL",
        "false; rc=$?; echo $rc",
    ],
)
def test_a_failure_that_the_author_lets_through_proves_nothing(command, tmp_path):
    assert run(command, tmp_path) == 0
    assert cannot_fail(command)
