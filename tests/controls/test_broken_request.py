"""The control for a claim with no commit of its own: its test runs with its request broken."""

import json
import socket
import sys
from contextlib import contextmanager
from email import message_from_string
from http.client import HTTPMessage

import pytest

from featledger.controls.own_request import own_request
from featledger.controls.proxy import Breakage, Exchange, Route, Traffic, proxy
from featledger.gate.verification import verify
from featledger.model.items import Item, State
from featledger.proving.prove import prove
from featledger.servers.address import Address

APP = """
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

held = []

class App(BaseHTTPRequestHandler):
    def answer(self, body, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        self.answer("<h1>Notes</h1>", "text/html") if self.path == "/" else self.answer({"all": held})

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        held.extend([text] * (self.path != "/api/login"))
        self.answer({"token": "t"})

HTTPServer(("127.0.0.1", int(os.environ["PORT"])), App).serve_forever()
"""
CLIENT = """
import json, os
from urllib.request import urlopen

def ask(path, body=None):
    return json.load(urlopen(os.environ["FEATLEDGER_URL"] + path, body))

assert ask("/api/login", b"ann")["token"]
assert "Notes" in ask("/")
ask("/api/notes")
"""
CHECKS = {
    "honest": "ask('/api/notes', b'milk'); assert 'milk' in ask('/api/notes')['all']",
    "opens": "",
    "blind": "ask('/api/notes', b'tea')",
}


def claimed(repo, app, checks):
    repo.write("app.py", app)
    repo.commit("Build it all")
    repo.write(
        ".featledger.toml", f'[[server]]\nname = "web"\nstart = "{sys.executable} app.py"\nready = "/"\n'
    )
    items = [{"id": id, "description": "A user can add a note", "status": "passing"} for id in checks]
    for each in items:
        repo.write(f"tests/check_{each['id']}.py", CLIENT + CHECKS[each["id"]])
        each["verification"] = f"{sys.executable} tests/check_{each['id']}.py"
    return repo.begin(*items)


@pytest.mark.controls
def test_only_a_test_that_notices_the_broken_request_proves_an_old_claim(repo):
    found = {each.id: each for each in prove(claimed(repo, APP, CHECKS)).items}
    assert {id: each.outcome for id, each in found.items()} == {
        "honest": "proven",
        "opens": "guess",
        "blind": "guess",
    }
    assert found["honest"].why.endswith("fails when POST /api/notes is broken")
    assert found["blind"].why.endswith("still passes when POST /api/notes is broken")


@pytest.mark.slow
@pytest.mark.controls
def test_the_request_is_broken_where_the_emptied_function_was_a_namesake(repo):
    unused = "def add_note(notes, text):\n    notes.append(text)\n    return len(notes)\n"
    (result,) = verify(claimed(repo, unused + APP, ["honest"]), "honest").results
    assert (result.grounds.strength, result.grounds.why) == ("strong", "fails when POST /api/notes is broken")


def item(title, *steps):
    return Item(1, "F1", title, title, State.PASSING, steps=steps)


def exchange(text):
    """From "METHOD path [type]"."""
    method, target, kind = [*text.split(), "application/json"][:3]
    path, _, query = target.partition("?")
    answered = message_from_string(f"Content-Type: {kind}", HTTPMessage)
    route = Route("web", method, path, (query,) * bool(query))
    return Exchange(route, HTTPMessage(), method not in ("GET", "WEBSOCKET"), 200, answered)


OPENING = "GET /login text/html, POST /api/auth/login, GET /api/me, GET /notes text/html, GET /notes.js"
LISTING = f"{OPENING}, WEBSOCKET /_next/webpack-hmr, GET /api/notes"
ADDING = f"{LISTING}, POST /api/notes"


@pytest.mark.parametrize(
    ("title", "requests", "own"),
    [
        ("A user can add a note", ADDING, "POST /api/notes"),
        ("A user can add a note", LISTING, None),
        ("A user can add a note", f"{ADDING}, DELETE /api/notes/:id", "POST /api/notes"),
        ("A user can save a memo", ADDING, "POST /api/notes"),
        ("After logging in, a user can add a note", ADDING, "POST /api/notes"),
        ("A note can be deleted", ADDING, None),
        ("A note can be deleted", f"{ADDING}, DELETE /api/notes/:id", "DELETE /api/notes/:id"),
        ("Renaming a note", f"{ADDING}, PATCH /api/notes/:id", "PATCH /api/notes/:id"),
        ("Cancel a note", ADDING, None),
        ("Cancel a note", f"{ADDING}, POST /api/notes/:id/cancel", "POST /api/notes/:id/cancel"),
        ("A user can snooze a note", LISTING, None),
        ("A user can snooze a note", f"{LISTING}, POST /api/notes/:id/snooze", "POST /api/notes/:id/snooze"),
        ("Search finds notes", ADDING, None),
        ("Search finds notes", f"{ADDING}, GET /api/notes?q", "GET /api/notes"),
        ("The page lists the saved notes", ADDING, "GET /api/notes"),
        ("The page lists the saved notes", OPENING, None),
        ("A user can log in", ADDING, "POST /api/auth/login"),
        ("A user can log out", ADDING, None),
        ("A user can log out", f"{ADDING}, POST /api/auth/logout", "POST /api/auth/logout"),
        ("The login page has a logo", LISTING, None),
        ("The login page has a logo", "GET /login text/html", None),
        ("The theme is dark", ADDING, None),
        ("Prices change in real time", f"{LISTING}, WEBSOCKET /ws", "WEBSOCKET /ws"),
    ],
)
def test_the_request_that_is_broken_fits_the_item(title, requests, own):
    breakage = own_request(item(title), list(map(exchange, requests.split(", "))))
    assert (breakage and str(breakage.route)) == own


def test_an_item_that_promises_a_toast_gets_an_error_and_others_an_empty_success():
    saving = exchange("POST /api/notes")
    saving.answer += b'HTTP/1.1 200 OK\r\n\r\n{"ok": true, "note": {"id": 7, "text": "milk", "tags": ["a"]}}'
    head, _, body = own_request(item("Add a note"), [saving]).answer.partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200")
    assert json.loads(body) == {"ok": True, "note": {"id": 0, "text": "", "tags": []}}
    toast = item("Add a note", "Click Save", "Verify the toast")
    assert own_request(toast, [saving]).answer.startswith(b"HTTP/1.1 500")


@contextmanager
def both_ends(request, traffic):
    """The client's and the server's end of a connection through the proxy, after the request's head."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = Address("http", *listener.getsockname(), "")
        with proxy(traffic, "web", address) as front, socket.create_connection(front[1:3], 30) as client:
            client.sendall(request)
            with listener.accept()[0] as server:
                until(server, b"\r\n\r\n")
                yield client, server


def until(connection, end):
    data = b""
    while not data.endswith(end) and (more := connection.recv(1)):
        data += more
    return data


def test_a_stream_is_passed_on_before_it_ends():
    with both_ends(b"GET /chats/42/events HTTP/1.1\r\n\r\n", traffic := Traffic()) as (client, server):
        server.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: one\n\n")
        assert until(client, b"one\n\n").endswith(b"\r\n\r\ndata: one\n\n")
    assert [str(each.route) for each in traffic.exchanges] == ["GET /chats/:id/events"]


@pytest.mark.parametrize("broken", [False, True])
def test_a_websocket_carries_both_ways_unless_it_is_broken(broken):
    traffic = Traffic(Breakage(Route("web", "WEBSOCKET", "/ws"), b"") if broken else None)
    upgrade = b"Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    with both_ends(b"GET /ws HTTP/1.1\r\n" + upgrade, traffic) as (client, server):
        server.sendall(b"HTTP/1.1 101 Switching Protocols\r\n" + upgrade)
        assert b"Connection: Upgrade" in until(client, b"\r\n\r\n")
        if not broken:
            client.sendall(b"ping")
            assert until(server, b"ping") == b"ping"
        server.sendall(b"pong")
        server.shutdown(socket.SHUT_WR)
        assert until(client, b"pong") == (b"" if broken else b"pong")
