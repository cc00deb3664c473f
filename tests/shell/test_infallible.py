import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from featledger.shell.infallible import cannot_fail
from featledger.shell.strict import strict
from support import sized


@pytest.mark.parametrize(
    "command",
    [
        "true",
        ":",
        "/bin/true # later",
        "exit 0",
        "exit 0; pytest",
        "echo 'all good; exit 1'",
        "echo ok > log 2>&1 && echo done | tee log",
        "CI=1 pytest || true",
        "cd app && npm test ||\n :",
        "pytest || exit 0",
        "pytest &",
        "pytest && echo PASS || echo FAIL",
        "pytest || { echo failed; }",
        "(pytest || true) && (mypy || :; true)",
        "if pytest; then echo yes; elif mypy; then :; else echo no; fi",
        "set -e; pytest || true",
        "bash -c 'pytest || true'",
        'sh -c "pytest | tail -5"',
        "bash -lc \"sh -c 'exit 0'\"",
        "./serve & sleep 3; ./check && echo PASS || echo FAIL; kill $!",
        "./serve & pid=$!; ./check; code=$?; kill $pid; wait",
        "./serve & trap 'kill $!' EXIT; ./check || true",
        "./serve & if ./check; then echo ok; fi; kill $(cat pid)",
        "source .venv/bin/activate; cd app && (./check || true); rm -f tmp.db",
        "./check || rm -f tmp.db",
        "./check || { echo failed; tail server.log; }",
        "curl -s localhost:3000/missing; sleep 1; kill $!",
        "curl -s localhost:3000/health",
        "curl -X POST -F file=@a -o/tmp/f -w '%{http_code}' localhost",
    ],
)
def test_cannot_fail(command):
    reason = cannot_fail(command)
    assert ("--fail" if command.startswith("curl") else "cannot fail") in reason


@pytest.mark.parametrize(
    "command",
    [
        "false",
        "! true",
        "pytest | tail",
        "true && pytest",
        "rm -f db || true; pytest",
        "(rm db || true) && pytest",
        "./serve & sleep 3; kill $!; wait",
        "./serve & ./seed || true; kill -0 $!",
        "./serve & ./check; kill $!",
        "./make || true; n=$(grep -c a out); (( n == 3 ))",
        "./check || { tail server.log; exit 1; }",
        "trap 'exit $code' EXIT; ./check; code=$?",
        "bash -c './check; code=$?; rm -f db; exit $code'",
        "pytest && echo ok",
        "pytest || { echo failed; exit 1; }",
        "pytest || exit 1; echo ok",
        "pytest; exit $?",
        "pytest; code=$?; echo done; exit $code",
        "set -euo pipefail; pytest; echo done",
        "bash -ec 'pytest; echo done'",
        "bash -o pipefail -c 'pytest | tail'",
        "grep -q '|| true' Makefile",
        "echo hi | ./app",
        "echo ${TOKEN:?}",
        "out=$(pytest)",
        ". ./check.sh; echo done",
        "if pytest; then echo yes; else exit 1; fi",
        "for f in *.py; do python $f || exit 1; done; echo ok",
        "check() { exit 1; }; check; echo ok",
        "python - <<EOF\nraise SystemExit(1)\nEOF",
        "curl -fsS localhost",
        "curl -sf localhost",
        "curl --fail-with-body localhost",
        "curl -s localhost | grep -q ok",
        "echo 'unclosed",
        "pytest ||",
        "(" * 5000,
    ],
)
def test_can_fail(command):
    assert cannot_fail(command) is None


FORMS = [
    "{} && {}",
    "{} || {}",
    "{}; {}",
    "( {} ) | ( {} )",
    "( {}; {} )",
    "{{ {}; {}; }}",
    "if {}; then {}; fi",
]
SCRIPTS = st.recursive(
    st.sampled_from(["true", "false", "test -d .", "! true", "exit 0", "exit 1", "set -e", "set +e"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@settings(max_examples=sized(100, 300))
@given(SCRIPTS)
def test_bash_agrees(script):
    if cannot_fail(script):
        assert subprocess.run(["bash", "-o", "pipefail", "-c", strict(script)]).returncode == 0
