import json
from contextlib import aclosing

from featledger_web.events import Streams
from featledger_web.pages import Page


async def test_a_change_is_rendered_once_and_a_slow_reader_gets_only_the_latest_page():
    rendered = []

    def render(path):
        rendered.append(path)
        return Page("Shop", {"items": "same", "check": str(len(rendered))})

    async def regions(stream):
        return json.loads((await anext(stream)).removeprefix(b"data: "))["regions"]

    streams = Streams(render, print)
    quick, slow = (streams.stream("/", lambda: True) for _ in range(2))
    async with aclosing(quick), aclosing(slow):
        for stream in (quick, slow):
            assert await regions(stream) == {"items": "same", "check": "1"}
        for count in "23":
            streams.changed()
            assert await regions(quick) == {"check": count}
        assert await regions(slow) == {"items": "same", "check": "3"}
