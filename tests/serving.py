"""A real server on loopback, and a plain client for it."""

import http.client
import json
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from featledger.views.project_row import open_folders
from featledger_web.server import PageServer


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, url, token):
        self.url, self.token, self.port = url, token, urlsplit(url).port

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def call(self, method, path, body=None, **headers):
        """With the token, unless `Authorization` is given. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        sent = {name.replace("_", "-"): value for name, value in headers.items() if value is not None}
        with self.connect() as connection:
            connection.request(method, path, body, sent)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path, **headers):
        return self.call("GET", path, **headers)

    def post(self, path, **form):
        return self.call("POST", path, urlencode(form))

    @contextmanager
    def page(self, view="/"):
        """An open page: the HTML that each event brings, until its stream ends."""
        with self.connect() as connection:
            connection.request("GET", f"/events?view={quote(view)}&token={self.token}")
            with connection.getresponse() as reply:
                assert reply.status == 200
                shown = {}
                yield ("".join(apply(line, shown).values()) for line in reply if line.startswith(b"data: {"))


def apply(event, shown):
    """Updates the regions in `shown` as the page's script does, and gives those that the event changed."""
    changed = {}
    for name, pieces in json.loads(event.removeprefix(b"data: "))["regions"].items():
        old = shown.get(name, "").split("\n")
        lines = ([piece] if isinstance(piece, str) else old[slice(*piece)] for piece in pieces)
        shown[name] = changed[name] = "\n".join(line for run in lines for line in run)
    return changed


@contextmanager
def serving(*repos, read_only=False, **options):
    problems, folders = [], open_folders([repo.root for repo in repos], read_only)
    with closing(PageServer(folders, problems.append, port=0, **options)) as server:
        yield Client(server.local, server.token)
    assert problems == []


def shows(page, text):
    return any(text in html for html in page)
