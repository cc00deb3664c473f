import os

import pytest
from textual.color import Color

from featledger_tui import styles
from featledger_tui.app import Workbench, remember_theme, remembered_theme
from support import feature


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("TEXTUAL_THEME", raising=False)
    (tmp_path / "config" / "featledger").mkdir(parents=True)
    return tmp_path / "config" / "featledger" / "theme"


async def test_the_theme_is_remembered_outside_the_project(repo, workbench, saved):
    project = repo.begin(feature("F1"))
    saved.write_bytes(b"\xff\0 no theme")
    async with workbench(project, size=(80, 24)) as person:
        assert person.app.current_theme.dark
        await person.press("t")
    assert not Workbench(project).current_theme.dark
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize("spoil", [os.mkdir, os.mkfifo, lambda path: path.symlink_to("no/such/folder")])
def test_a_theme_that_cannot_be_kept_is_forgotten(saved, spoil):
    spoil(saved)
    remember_theme(styles.LIGHT.name)
    assert remembered_theme() == ""


def luminance(color):
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("theme", [styles.DARK, styles.LIGHT], ids=["dark", "light"])
def test_every_text_colour_has_the_contrast_of_wcag_aa(theme):
    variables = theme.to_color_system().generate()

    def painted(style, ground):
        name, _, share = style.lstrip("$").partition(" ")
        return ground.blend(Color.parse(variables[name]), float(share.rstrip("%") or 100) / 100, 1)

    plain = Color.parse(variables["background"])
    faint = {}
    for name in ("$background", "$surface", "$panel", "$primary 22%"):  # the last is the selected row
        ground = painted(name, plain)
        for style in (
            styles.GOOD,
            styles.BAD,
            styles.WARN,
            styles.BUSY,
            styles.COOL,
            styles.ACCENT,
            styles.DIM,
        ):
            darker, lighter = sorted(luminance(color) + 0.05 for color in (ground, painted(style, ground)))
            if lighter / darker < 4.5:
                faint[f"{style} on {name}"] = round(lighter / darker, 2)
    assert not faint


async def test_without_colour_the_focus_and_the_selection_still_show(repo, workbench, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench(repo.begin(feature("F1"), feature("F2")), size=(80, 24)) as person:
        await person.sees("┏━ Features")
        segments = [each for strip in person.app.screen._compositor.render_strips() for each in strip]
        assert all(each.style.color.is_default and each.style.bgcolor.is_default for each in segments)
        reversed_text = "".join(each.text for each in segments if each.style.reverse)
        assert "thing F1" in reversed_text
        assert "F2" not in reversed_text
        await person.press("tab")
        await person.sees("┏━ F1")
        assert "╭─ Features" in person.text()
