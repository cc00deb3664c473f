"""The viewer of an item's pictures."""

import os
import sys

import pytest
from PIL import Image

from featledger.gate.verification import verify
from featledger_tui.widgets.graphics import protocol
from support import feature

STEPS = ["Step 1: Open the [b]cart[/b]", "Click Save", "See the toast"]
CHECK = 'cp shots/* "$FEATLEDGER_ARTIFACTS" && test ! -e broken'


def shots(repo, **sizes):
    (repo.root / "shots").mkdir(exist_ok=True)
    for old in (repo.root / "shots").iterdir():
        old.unlink()
    for name, size in sizes.items():
        Image.new("RGB", size, "red").save(repo.root / "shots" / f"{name}.png")


@pytest.mark.slow
async def test_the_failing_picture_stands_beside_the_last_good_one(repo, workbench, tmp_path, monkeypatch):
    viewer = tmp_path / "bin" / ("open" if sys.platform == "darwin" else "xdg-open")
    viewer.parent.mkdir()
    viewer.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    viewer.chmod(0o700)
    monkeypatch.setenv("PATH", f"{viewer.parent}:{os.environ['PATH']}")
    shots(repo, **{"1 Open the [b]cart[∕b]": (5000, 1), "2 Click Save": (80, 45)})
    repo.write("shots/3 See the toast.png", "no picture")
    project = repo.begin(feature("F1", False, CHECK, steps=STEPS))
    verify(project, "F1")
    shots(repo, **{"1 Failed at Click Save": (80, 45)})
    repo.write("broken", "")
    verify(project, "F1")
    async with workbench(project, size=(80, 24)) as person:
        await person.press("C")
        await person.until(lambda: any(len(row.split("││")) == 2 and "▀" in row for row in person.lines()))
        assert all(text in person.text() for text in ("Failing", "Last good", "▣▣ 2. Click Save"))
        await person.press("enter")
        opened = tmp_path / "opened"
        await person.until(lambda: opened.exists() and opened.read_text().count("Click Save.png") == 2)
        await person.press("j")
        await person.sees("cannot be read as a picture")
        await person.press("g")
        await person.sees("▀")
        assert "▣  1. Step 1: Open the [b]cart[/b]" in person.text()
        await person.press("q")
        await person.stops_seeing("system's viewer")


async def test_an_item_without_pictures_says_how_to_get_some(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        await person.press("C")
        await person.until(lambda: "F1 has no pictures" in str(person.toasts))


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"TERM": "xterm-kitty"}, "kitty"),
        ({"TERM": "xterm-256color", "TERM_PROGRAM": "WezTerm"}, "sixel"),
        ({"TERM": "xterm-kitty", "TMUX": "x"}, "cells"),
        ({}, "cells"),
    ],
)
def test_the_terminal_is_known_by_its_variables(env, expected):
    assert protocol(env) == expected
