"""Learning how a project runs its tests, trying that once, and runners that only write JUnit XML."""

import os
import sys
from pathlib import Path
from threading import Event

import pytest

from featledger.gate.dry_run import try_command
from featledger.model.errors import ConfigError
from featledger.proving.readiness import run_setup, try_runner
from featledger.shell.prose import is_command
from featledger.source.trees import Sources
from featledger.testsuites.installs import setup_command
from featledger.testsuites.suite import Suite, suite_command
from support import feature

TEST = "def test_adds():\n    pass\n"
CI = ".github/workflows/ci.yml"


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def project_with(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    return repo.begin(feature("A"))


def suite_of(project):
    return Suite(Sources(project, project.read_config()))


def first_command(project):
    suite = suite_of(project)
    return suite.command(suite.files[0].cases)


@pytest.mark.parametrize(
    ("name", "text", "launch"),
    [
        ("README.md", "Run `python -m pytest -q` first.", "python -m pytest"),
        ("README.md", "\ufeff```sh\r\ncd shop\r\n$ python3.12 -m pytest\r\n```\r\n", "python3 -m pytest"),
        ("README.md", "python -m pytest is what we like", "pytest"),
        ("README.md", "`sudo /opt/x/pytest; rm -r x`", "pytest"),
        (
            "Makefile",
            "PY ?= python3\ntest:\n\t@PYTHONPATH=src $(PY) -m pytest\n",
            "PYTHONPATH=src python3 -m pytest",
        ),
        ("init.sh", 'export PYTHONPATH="$PWD/lib:$PYTHONPATH"\npytest\n', "PYTHONPATH=./lib pytest"),
        ("init.sh", "PYTHONPATH=/home/me API_KEY=x DB=pg://a LIVE=1 pytest", "pytest"),
        ("package.json", '{"scripts": {"t": "poetry run pytest && twine upload"}}', "poetry run pytest"),
        (
            CI,
            "jobs:\n  t:\n    steps:\n    - run: uv run --extra dev pytest -x\n",
            "uv run --extra dev pytest",
        ),
        (
            CI,
            "jobs:\n  t:\n    steps:\n    - run: |\n        pytest\n      env:\n        TZ: UTC\n",
            "TZ=UTC pytest",
        ),
    ],
)
def test_the_launcher_is_read_from_the_projects_files(repo, name, text, launch):
    project = project_with(repo, {name: text, "tests/test_a.py": TEST})
    assert first_command(project) == f"{launch} tests/test_a.py"


def test_the_folder_and_the_scope_of_the_whole_suite_come_from_ci(repo):
    step = (
        "    - run: python -m pytest tests -m 'not live'\n      working-directory: api\n    - run: ./deploy\n"
    )
    project = project_with(repo, {CI: f"jobs:\n  t:\n    steps:\n{step}", "api/tests/test_a.py": TEST})
    assert first_command(project) == "cd api && python -m pytest tests/test_a.py"
    whole = "cd api && python -m pytest tests -m 'not live' --continue-on-collection-errors"
    assert suite_command(project) == whole


@pytest.mark.slow
def test_the_way_that_works_is_kept_with_the_tests_that_the_runner_lists(repo):
    tests = (
        "import pytest, shop\n"
        "@pytest.mark.parametrize('coin', ['euro', 'yen'])\ndef test_pays(coin): pass\n"
        "globals()['test_made'] = lambda: None\n"
        "class TestDead:\n    __test__ = False\n    def test_never(self): pass\n"
    )
    project = project_with(repo, {"README.md": "`pytest`", "shop.py": "", "tests/test_a.py": tests})
    assert try_runner(project) == (True, "python3 -m pytest", "", "", {})
    assert first_command(project) == "python3 -m pytest tests/test_a.py"
    cases = suite_of(project).cases
    assert [case.name for case in cases] == ["test_pays", "test_made"]
    assert "yen" in cases[0].about
    repo.write("tests/test_a.py", TEST)
    assert [case.name for case in suite_of(project).cases] == ["test_adds"]


def test_no_install_is_offered_for_a_package_that_the_lock_lacks(repo):
    lock = '{"packages": {"node_modules/@types/vscode": {}, "node_modules/chai": {}}}'
    package = '{"devDependencies": {"mocha": "11"}}'
    files = {"package.json": package, "package-lock.json": lock, "a.test.js": "it('a', () => {})"}
    project = project_with(repo, files)
    sources, (file,) = Sources(project, project.read_config()), suite_of(project).files
    assert setup_command(sources, file, "chai/register is not installed") == "npm ci"
    assert setup_command(sources, file, "vscode is not installed") == ""


def test_a_missing_environment_names_its_setup_and_installs_nothing(repo):
    package = '{"devDependencies": {"vitest": "3"}}'
    files = {"web/package.json": package, "web/package-lock.json": "{}", "web/a.test.js": "it('a', () => {})"}
    readiness = try_runner(project := project_with(repo, files))
    assert (readiness.ok, readiness.setup_command) == (False, "cd web && npm ci")
    assert repo.git("status", "--porcelain") == ""
    assert "failed with exit 3" in run_setup(project, "exit 3").message
    repo.write(".featledger.toml", 'setup = "make install"\n')
    assert try_runner(repo.open()).setup_command == "make install"


def test_no_tests_and_cancelling_are_said_plainly(repo):
    project = project_with(repo, {})
    assert try_runner(project).message == "Found no tests in this project."
    assert suite_command(project) is None
    repo.write("test_a.py", TEST)
    (cancel := Event()).set()
    assert try_runner(project, cancel=cancel) == (False, "", "Cancelled.", "", {})


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("<testsuite><testcase name='a'/></testsuite>", "pass"),
        ("<testsuite><testcase name='a'><failure message='no'/></testcase></testsuite>", "fail"),
        ("<testsuite><testcase name='a'><skipped/></testcase></testsuite>", "empty"),
        ("<testsuite/>", "empty"),
        ("<testsuite><testc", "empty"),
    ],
)
def test_any_runner_is_judged_by_its_junit_report(repo, report, verdict):
    files = {".featledger.toml": "test_command = 'sh run.sh \"{file}\" {junit}'", "run.sh": 'cp "$1" "$2"'}
    project = project_with(repo, files | {"spec/my cart_spec.lua": report})
    command = first_command(project)
    assert command == "sh run.sh 'spec/my cart_spec.lua' ${FEATLEDGER_JUNIT:-.}/junit.xml"
    assert suite_of(project).select(command)[0].name == "my cart_spec"
    assert try_command(project, command).verdict == verdict


def test_an_edited_test_command_is_not_run_before_review(repo):
    project = project_with(repo, {"a_spec.lua": "x"})
    repo.snapshot()
    repo.write(".featledger.toml", "test_command = 'touch ran {file}'")
    assert "waits for review" in try_runner(project).message
    assert not (repo.root / "ran").exists()


def test_a_test_command_must_name_the_file(repo):
    with pytest.raises(ConfigError, match="needs"):
        project_with(repo, {".featledger.toml": "test_command = 'rspec'"}).read_config()


@pytest.mark.parametrize(
    ("marker", "text", "test", "start"),
    [
        (
            "Gemfile",
            "gem 'rspec_junit_formatter'",
            "spec/a_spec.rb",
            "bundle exec rspec spec/a_spec.rb --format",
        ),
        ("composer.json", "{}", "tests/ATest.php", "vendor/bin/phpunit --log-junit $"),
        ("pom.xml", "", "src/test/java/ATest.java", "mvn -B test -Dtest=ATest"),
        ("build.gradle", "", "src/test/ATest.kt", "gradle cleanTest test --no-build-cache --tests ATest"),
        (
            "t/t.csproj",
            "JunitXml.TestLogger",
            "t/ATests.cs",
            "cd t && dotnet test --filter 'Fully",
        ),
    ],
)
def test_the_usual_junit_runners_need_no_setting(repo, marker, text, test, start):
    command = first_command(project_with(repo, {marker: text, test: "x"}))
    assert command.startswith(start)
    assert is_command(command)


def test_mavens_old_reports_prove_nothing(repo):
    report = "target/surefire-reports/TEST-shop.ATest.xml"
    files = {"pom.xml": "", "ATest.java": "x", report: "<testsuite><testcase name='a'/></testsuite>"}
    repo.write("mvnw", f"#!/bin/sh\n[ ! -f works ] || touch {report}\n").chmod(0o755)
    project = project_with(repo, files)
    os.utime(repo.root / report, (0, 0))
    assert try_command(project, first_command(project)).verdict == "empty"
    repo.write("works", "")
    assert try_command(project, first_command(project)).summary == "1 passed"


@pytest.mark.parametrize(
    ("settings", "whole", "one"),
    [("{}", "", " -g 'adds'"), ('{"spec": "test"}', " -g '^cart '", " -g '^cart new adds$'")],
)
def test_mocha_tests_are_found_and_selected(repo, settings, whole, one):
    tests = "describe('cart', () => { context('new', () => { it('adds', () => {}); it('sums', () => {}) }) })"
    package = '{"scripts": {"test": "nyc mocha -r tsx --exit test"}}'
    suite = suite_of(
        project_with(repo, {"package.json": package, ".mocharc.json": settings, "test/a.js": tests})
    )
    for cases, ending in ((suite.cases, whole), (suite.cases[:1], one)):
        assert suite.command(cases) == f"npx mocha -r tsx --exit test/a.js{ending}"
        assert suite.select(suite.command(cases)) == cases
