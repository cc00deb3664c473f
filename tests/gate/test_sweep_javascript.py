"""Merged jest and vitest runs, against the real runners. `make runners` runs them."""

import os

import pytest

from featledger.snapshot.evidence import pictures_of
from sweeping import claims, sweep

RUNNERS = (folder := os.environ.get("FEATLEDGER_RUNNERS")) and os.path.abspath(folder)
LAUNCHERS = {"jest": "npx jest", "vitest": "npx vitest run"}
FILES = {
    "cart.test.js": """
        let filled = false;
        test("fills", () => { filled = true; globalThis.lent = true; });
        test("leans", () => { expect(filled).toBe(true); });
        test.skip("later", () => {});""",
    "shop.test.js": 'test("fills", () => {}); test("leans", () => {});',
    "hook.test.js": 'afterAll(() => { throw new Error("no"); }); test("adds", () => {});',
    "global.test.js": 'test("sees", () => { expect(globalThis.lent).toBe(true); });',
    "a.test.js": 'test("fine", () => {});',
    "data.test.js": 'test("bad", () => { throw new Error("no"); });',
    "one.test.js": 'test("first", () => {});',
    "two.test.js": 'test("second", () => {});',
}
CASES = {
    "leans on a test that another command's pattern picks": ("cart.test.js -t leans", "fail"),
    "has that pattern": ("shop.test.js -t fills", "pass"),
    "named": ("one.test.js -t first", "pass"),
    "hook": ("hook.test.js -t adds", "fail"),
    "skipped": ("cart.test.js -t later", "empty"),
    "whole": ("./two.test.js", "pass"),
    "leans on another file": ("global.test.js", "fail"),
    "selects data.test.js too": ("a.test.js", "fail"),
}


@pytest.fixture
def project(repo):
    if not RUNNERS:
        pytest.skip("needs the real runners: make runners")
    (repo.root / "node_modules").symlink_to(f"{RUNNERS}/node_modules")
    repo.write("package.json", "{}")
    repo.write("vitest.config.mjs", "export default { cacheDir: '.vite', test: { globals: true } };")
    for name, text in FILES.items():
        repo.write(name, text)
    return repo


@pytest.mark.parametrize("runner", LAUNCHERS)
def test_each_item_has_the_verdict_of_its_own_command(project, runner):
    project.begin(*claims({id: f"{LAUNCHERS[runner]} {words}" for id, (words, _) in CASES.items()}))
    verdicts, heard = sweep(project)
    assert verdicts == {id: verdict for id, (_, verdict) in CASES.items()}
    assert heard.alone == set(CASES) - {"named", "whole"}


def test_commands_that_leave_artifacts_each_keep_their_own(project):
    for name in ("one", "two"):
        leave = f"require('fs').writeFileSync(process.env.FEATLEDGER_ARTIFACTS + '/{name}.png', '')"
        project.write(f"{name}.test.js", f'test("leaves", () => {{ {leave}; }});')
    project.begin(*claims({name: f"npx jest {name}.test.js" for name in ("one", "two")}))
    assert sweep(project)[0] == {"one": "pass", "two": "pass"}
    kept = [pictures_of(entry.last_run) for entry in project.snapshot().entries]
    assert [[each.step for each in pictures] for pictures in kept] == [["one"], ["two"]]
