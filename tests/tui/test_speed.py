"""What keeps the workbench quick, as far as that can be told without a clock."""

import gc
import weakref

from textual._styles_cache import StylesCache
from textual.color import Color
from textual.content import Content

from featledger.views import session
from featledger_tui import memory
from featledger_tui.widgets.rows import RowList
from support import feature


async def test_the_first_frame_holds_the_rows(repo, workbench, monkeypatch):
    monkeypatch.setattr(session, "_MOMENT_SECONDS", 20)
    painted, render_lines = [], RowList.render_lines

    def spy(pane, crop):
        strips = render_lines(pane, crop)
        painted.append("".join(strip.text for strip in strips))
        return strips

    monkeypatch.setattr(RowList, "render_lines", spy)
    async with workbench(repo.begin(feature("F1", description="A user fills a cart"))):
        assert "A user fills a cart" in painted[0]


def test_old_garbage_is_collected_once_the_keys_rest_or_it_is_overdue(monkeypatch):
    class Knot:
        pass

    gc.collect()
    knot = Knot()
    knot.itself, left = knot, weakref.ref(knot)
    gc.disable()
    try:
        gc.collect(1)  # which makes it old
        del knot
        tuned = memory.GcTuning()
        monkeypatch.setattr(memory, "_KEYS_RESTED_SECONDS", 600)
        tuned.key_pressed()
        tuned.sweep()
        assert left() is not None
        monkeypatch.setattr(memory, "_KEYS_RESTED_SECONDS", -1)
        tuned.sweep()
        assert left() is None
        monkeypatch.setattr(memory, "_KEYS_RESTED_SECONDS", 600)
        for _ in range(3):
            gc.collect(1)
        tuned.sweep()
        assert gc.get_count()[2] == 0
    finally:
        gc.enable()


async def test_toasts_that_were_replaced_leave_no_widget_behind(repo, workbench):
    async with workbench(repo.begin(feature("F1"))) as person:
        for number in range(3):
            person.app.main.toasts.alarm(f"Alarm {number}")
            await person.sees(f"Alarm {number}")
        assert len(person.app.main.query("ToastRack > *")) == 1


def test_a_sweep_frees_the_painted_lines_of_widgets_that_are_gone():
    lines = StylesCache()
    lines.get_inner_outer(Color(0, 0, 0), Color(9, 9, 9))  # as painting does
    left = weakref.ref(lines)
    del lines
    memory.GcTuning().sweep()
    assert left() is None


async def test_a_pane_keeps_few_more_painted_lines_than_it_shows(repo, workbench):
    async with workbench(repo.begin(*(feature(f"F{number}") for number in range(200)))) as person:
        rows = person.app.main.deck.features
        for row in rows.rows:
            rows.strip(Content(repr(row)))
        assert rows.page <= len(rows._strips) <= 2 * rows.size.height


async def test_the_styles_of_dialogs_are_parsed_for_the_first_dialog(repo, workbench):
    def knows_sheets():
        return ".sheet" in person.app.stylesheet.rules_map

    async with workbench(repo.begin(feature("F1"))) as person:
        assert not knows_sheets()
        await person.press("?")
        assert knows_sheets()
