import re
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from support import feature


@pytest.mark.slow
async def test_a_key_proposes_and_starts_the_app_for_a_walk_through(repo, workbench):
    repo.write("Procfile", f"web: {sys.executable} -m http.server --bind 127.0.0.1 $PORT\n")
    repo.write("index.html", "the shop")
    get = build_opener(ProxyHandler({})).open
    async with workbench(repo.begin(feature("F1", True, steps=["Pay"])), size=(80, 24)) as person:
        await person.press("W", "at")
        await person.sees("From Procfile")
        await person.type("y")
        await person.sees("The app runs at http")
        address = re.search(r"http://[\d.:]+", person.text())[0]
        with get(address) as page:
            assert page.read() == b"the shop"
        await person.press("escape")
        await person.sees(address, "app")
        await person.press("at")
        await person.stops_seeing(address)
    with pytest.raises(OSError):
        get(address)
