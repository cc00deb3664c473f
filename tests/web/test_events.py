from contextlib import aclosing
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from featledger_web.events import Streams, _event
from featledger_web.pages import Page
from serving import apply


async def test_a_change_is_rendered_once_and_a_slow_reader_gets_only_the_latest_page():
    rendered = []

    def render(path):
        rendered.append(path)
        return Page("Shop", {"items": "same", "check": str(len(rendered))})

    async def regions(stream):
        return apply(await anext(stream), {})

    streams = Streams(render, print)
    quick, slow = (streams.stream("/", lambda: True) for _ in range(2))
    async with aclosing(quick), aclosing(slow):
        for stream in (quick, slow):
            assert await regions(stream) == {"items": "same", "check": "1"}
        for count in "23":
            streams.changed()
            assert await regions(quick) == {"check": count}
        assert await regions(slow) == {"items": "same", "check": "3"}
    assert len(rendered) == 3


@given(st.lists(st.text("ab\n"), min_size=2))
def test_changes_add_up_to_the_page(texts):
    shown = {"items": texts[0]}
    for old, new in pairwise(texts):
        apply(_event(Page("Shop", {"items": new}), {"items": old}), shown)
        assert shown == {"items": new}
