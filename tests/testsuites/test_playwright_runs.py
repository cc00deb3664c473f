"""Merged runs and kept pictures. The tests that need the real Playwright run in `make browser`."""

import os
from threading import Event

import pytest

from featledger.store.artifacts import pictures_in
from featledger.testsuites.batch.groups import mergeable_groups
from featledger.testsuites.batch.merger import Invocation, MergedRun
from featledger.testsuites.batch.run import run_checks

RUNNERS = (folder := os.environ.get("FEATLEDGER_RUNNERS")) and os.path.abspath(folder)
HEAD = """
import fs from "node:fs";
import { expect, test } from "@playwright/test";
const kept = process.env.FEATLEDGER_ARTIFACTS;
const picture = () => test.info().attach("screenshot", { body: "png", contentType: "image/png" });
"""
TWO = 'test("first", () => { let a = Date.now(); }); test("second", () => {});'


def checks(repo, *selections):
    return [
        Invocation(
            f"npx playwright test {words}", 120, repo.root.parent / f"{at}.log", repo.root.parent / str(at)
        )
        for at, words in enumerate(selections)
    ]


@pytest.mark.parametrize(
    ("config", "text", "merged"),
    [
        ("", f'const user = {{ name: "ann" }}; const id = () => Date.now(); {TWO}', True),
        ("", f"let id; {TWO}", False),
        ("", f"test.describe('all', () => {{ const name = `n${{Date.now()}}`; {TWO} }});", False),
        ("", f"test.beforeAll(() => {{}}); {TWO}", False),
        ("export default { globalSetup: 'seed.js' };", TWO, False),
    ],
)
def test_commands_share_a_file_only_if_its_tests_share_nothing(repo, config, text, merged):
    repo.write("playwright.config.mjs", config)
    repo.write("a.spec.mjs", text)
    both = checks(repo, "a.spec.mjs -g first", "a.spec.mjs -g second")
    assert bool(mergeable_groups(both, repo.root)) == merged


@pytest.fixture
def project(repo):
    if not RUNNERS:
        pytest.skip("needs the real Playwright: make browser")
    (repo.root / "node_modules").symlink_to(f"{RUNNERS}/node_modules")
    repo.write("package.json", "{}")
    return repo


def steps(check):
    return [picture.step for picture in pictures_in(check.artifacts)]


def test_each_picture_is_named_after_its_step(project):
    body = (
        'await test.step("Step 1: Open it", picture); await test.step("Click Save", picture); throw Error();'
    )
    project.write("a.spec.mjs", f'{HEAD} test("saves", async () => {{ {body} }});')
    ((check, result),) = run_checks(
        checks(project, "a.spec.mjs"), cwd=project.root, root=project.root, cancel=Event()
    )
    assert (result.judgement.verdict, steps(check)) == ("fail", ["Open it", "Click Save"])


def test_a_merged_run_resets_between_commands_and_gives_each_its_own_pictures(project):
    tests = """
        test("fills", async () => { fs.writeFileSync("data", ""); await test.step("Fill", picture); });
        test("is clean", () => { expect(fs.existsSync("data")).toBe(false); fs.writeFileSync("data", ""); });
        test("leans", () => { expect(fs.existsSync("data")).toBe(true); });
        test("draws", () => { fs.writeFileSync(`${kept}/Drawn.png`, ""); });
        test("paints", () => { fs.writeFileSync(`${kept}/Painted.png`, ""); });
        test.skip("later", () => {});"""
    project.write("a.spec.mjs", HEAD + tests)
    project.write("b.spec.mjs", f'{HEAD} test("own", () => {{}}); test("fills too", () => {{}});')
    titles = ("fills", "'is clean'", "leans", "draws", "paints", "later")
    each = checks(project, *(f"a.spec.mjs -g {title}" for title in titles), "b.spec.mjs -g own")
    (group,) = mergeable_groups(each, project.root)
    how = MergedRun(
        project.root,
        project.root,
        project.root.parent / "log",
        Event(),
        lambda _: None,
        {},
        reset="rm -f data",
    )
    passed = {each.index(check): steps(check) for check in group[each[0]].merger.run(group, how)}
    assert passed == {0: ["Fill"], 1: [], 3: ["Drawn"], 4: ["Painted"]}
