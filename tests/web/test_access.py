"""What the server refuses, and that a refusal changes nothing."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from PIL import Image

from featledger.notes.backlog.reader import read_backlog
from featledger.store import page_token
from featledger_web import events, pictures, server
from featledger_web.access import FORM_BYTES, WEBHOOK, WEBHOOK_BYTES
from featledger_web.pages import question_id, shell
from scripted import wait_for
from serving import Client, serving
from support import feature

QUESTION = "- [ ] Which mail server?\n"


@pytest.fixture
def shop(repo):
    repo.write("BACKLOG.md", QUESTION)
    repo.begin(feature("A"))
    return repo


def test_only_the_persons_own_request_answers_a_question(shop):
    backlog = shop.root / "BACKLOG.md"
    form = urlencode({"question": question_id(read_backlog(backlog).entries[0]), "text": "Postfix"})
    with serving(shop, urls=["https://Desk.example:443/"]) as client:
        refused = [
            (401, {"Authorization": None}),
            (401, {"Authorization": "Bearer "}),
            (401, {"Authorization": "Bearer é" + client.token}),
            (403, {"Host": "evil.example"}),
            (403, {"Host": f"evil.example:{client.port}", "Origin": f"http://evil.example:{client.port}"}),
            (403, {"Host": "evil.example@localhost"}),
            (403, {"Host": "["}),
            (403, {"Origin": "https://evil.example"}),
            (403, {"Origin": "null"}),
            (403, {"Origin": "http://127.0.0.1:3000"}),  # the project's own app
        ]
        for status, headers in refused:
            assert client.call("POST", "/p/1/answer", form, **headers).status == status, headers
        padded = f"{form}&more={'x' * FORM_BYTES}".encode()
        assert client.call("POST", "/p/1/answer", padded).status == 413
        assert client.call("POST", "/p/1/answer", iter([padded])).status == 413  # with no length
        assert client.call("POST", WEBHOOK, Content_Length=str(WEBHOOK_BYTES + 1)).status == 413
        assert (
            client.call("POST", f"/p/1/answer?token={client.token}", form, Authorization=None).status == 401
        )
        assert client.post("/p/1/start").status == 403
        for path in (
            "/",
            "/p/1",
            "/events",
            "/api/status",
            "/?signature=",
            "/p/1/picture/a/b.png",
            "/?token=x",
        ):
            assert client.get(path, Authorization=None).status == 401
        assert (backlog.read_text(), shop.git("status", "--porcelain")) == (QUESTION, "")

        tunnel = {"Host": "desk.example", "Origin": "https://desk.example"}
        assert client.call("POST", "/p/1/answer", form, **tunnel).status == 200
        assert client.call("POST", "/p/1/answer", form, **tunnel).status == 409
    assert backlog.read_text().count("Postfix") == 1


def test_the_token_opens_the_page_until_it_is_replaced(shop):
    with serving(shop) as client, client.page() as page:
        browser = {"Authorization": None, "Accept": "text/html", "Host": "localhost:9000"}
        reply = client.get(f"/?token={client.token}", **browser)
        assert (reply.status, reply.headers["Set-Cookie"]) == (200, None) and b"Which mail" in reply.body
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        page_token.new_token()
        reply = client.get(f"/?token={client.token}", **browser)
        assert (reply.status, reply.body.decode()) == (401, shell(None))
        assert client.get("/static/page.js", Authorization=None).status == 200
        shop.edit("A", description="A secret plan")
        assert "A secret plan" not in "".join(page)


def test_a_token_that_others_could_read_is_not_used():
    token = page_token.new_token()
    assert (page_token.read_token(), page_token.token_path().stat().st_mode & 0o777) == (token, 0o600)
    page_token.token_path().chmod(0o644)
    assert not page_token.is_token(token)


def test_only_kept_pictures_are_served(shop):
    kept = shop.open().store.folder / "artifacts" / "1"
    kept.mkdir(parents=True)
    for path in (kept / "a b.png", shop.root / "private.png"):
        Image.new("RGB", (4, 4)).save(path)
    (kept / "link.png").symlink_to(shop.root / "private.png")
    (kept / "up").symlink_to(shop.root)
    (kept / "page.png").write_text("<script>")
    outside = [
        "1/../../../../private.png",
        "1/%2e%2e/%2e%2e/%2e%2e/%2e%2e/private.png",
        f"{shop.root}/private.png",
    ]
    with serving(shop) as client:
        assert client.get("/p/1/picture/1/a%20b.png").headers["Content-Type"] == "image/jpeg"
        for name in (*outside, "1/link.png", "1/up/private.png", "1/page.png", "1/%00.png", "1"):
            assert client.get(f"/p/1/picture/{name}").status == 404, name
        assert client.get("/static/..%2Fpages.py").status == 404


def test_a_pictures_address_opens_that_picture_alone_until_the_token_is_replaced(shop):
    kept = shop.open().store.folder / "artifacts" / "1"
    kept.mkdir(parents=True)
    for name in ("é 100%?.png", "other.png"):
        Image.new("RGB", (4, 4)).save(kept / name)
    with serving(shop) as client:
        address = pictures.address(1, shop.open(), kept / "é 100%?.png")
        assert client.token not in address and client.get(address, Authorization=None).status == 200
        for path in ("/", "/events", "/p/1/picture/1/other.png"):
            assert client.get(f"{path}?{address.partition('?')[2]}", Authorization=None).status == 401
        page_token.new_token()
        assert client.get(address, Authorization=None).status == 401


@pytest.mark.slow
def test_streams_and_connections_are_limited_and_their_places_come_free(shop, monkeypatch):
    monkeypatch.setattr(events, "MOST_STREAMS", 1)
    with serving(shop) as client, ExitStack() as stack:
        with client.page() as page:
            next(page)
            assert client.get("/events").status == 503

        def has_room():
            with client.connect() as connection:
                connection.request("GET", f"/events?token={client.token}")
                return connection.getresponse().status == 200

        wait_for(has_room)
        monkeypatch.setattr(server, "MOST_CONNECTIONS", 0)
        with pytest.raises(ConnectionError):
            client.get("/")
        monkeypatch.setattr(server, "MOST_CONNECTIONS", 10)
        monkeypatch.setattr(server, "SILENT_SECONDS", 0.1)
        silent = stack.enter_context(socket.create_connection(("127.0.0.1", client.port), 60))
        silent.sendall(b"GET / HT")
        assert silent.recv(1) == b""


@pytest.mark.slow
def test_the_verb_prints_its_address_gives_the_status_and_keeps_its_token(shop):
    seen = set()
    for _ in range(2):
        words = [sys.executable, "-m", "featledger_cli", "serve", str(shop.root), "--port", "0"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                client = Client(*process.stdout.readline().strip().split("/?token="))
                assert client.get("/api/status").json == shop.json("status")
                taken = shop.cli("serve", "--port", str(client.port), "--json")
                assert "in use" in json.loads(taken.stdout)["error"]["message"]
                seen.add(client.token)
            finally:
                process.send_signal(signal.SIGTERM)
            assert "█" in process.stderr.read()
        assert process.returncode == 0
    assert len(seen) == 1


def test_the_status_that_a_script_gets_is_masked(shop):
    shop.edit("A", command="API_KEY=hunter2hunter2 true")
    with serving(shop) as client:
        body = client.get("/api/status").body
    assert "API_KEY=***" in str(body) and "hunter2" not in str(body)
