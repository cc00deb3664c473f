import gc
from contextlib import ExitStack

from featledger.model.gc_pause import collector_paused


def test_a_pause_that_ends_just_as_another_begins_leaves_the_collector_on(monkeypatch):
    first, is_enabled = ExitStack(), gc.isenabled
    first.enter_context(collector_paused())

    def ask_and_be_overtaken():
        with first:
            return is_enabled()

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", ask_and_be_overtaken)
        with collector_paused():
            pass
    was_on = gc.isenabled()
    gc.enable()
    assert was_on
