import pytest

from featledger.model.errors import StoreError
from featledger.store.database import Store


@pytest.mark.parametrize("agent", [False, True])
@pytest.mark.parametrize("folder", ["file/store", "taken"])
def test_only_an_agent_hears_of_its_sandbox(tmp_path, monkeypatch, folder, agent):
    (tmp_path / "file").touch()
    (tmp_path / "taken/store.db").mkdir(parents=True)
    if agent:
        monkeypatch.setenv("CODEX_SANDBOX", "seatbelt")
    with (
        pytest.raises(StoreError, match=r"Cannot (create|write)") as raised,
        Store(tmp_path / folder).writing(),
    ):
        pass
    assert ("use the featledger MCP tools" in raised.value.message) is agent
