import re

import pytest

from featledger.store.page_links import link_to
from featledger_web import addresses
from serving import Client, serving
from support import feature


@pytest.mark.slow
async def test_a_key_serves_the_page_or_points_to_the_server_that_runs(repo, workbench, monkeypatch):
    monkeypatch.setattr(addresses, "DEFAULT_PORT", 0)
    async with workbench(repo.begin(feature("F1")), size=(80, 24)) as person:
        await person.press("number_sign")
        await person.sees("until you quit")
        client = Client(*re.search(r"(http://[\d.:]+)/\?token=([\w-]+)", person.text()).groups())
        assert client.get("/api/status").json["total"] == 1
        for row in addresses.qr_lines(f"{client.url}/?token={client.token}"):
            assert row in person.text().replace("\xa0", " ")
        await person.press("x")
        await person.until(lambda: link_to(repo.root) is None)
        with serving(repo) as other:
            await person.press("number_sign")
            await person.sees(other.url)
        await person.press("escape", "number_sign")
        await person.sees("until you quit")
    assert link_to(repo.root) is None
