"""The fake GitHub on loopback, for the real `gh`."""

import json
import traceback
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import urlsplit

from github_mock import descriptions, graphql_api, model, rest

HOST = "github.localhost"  # gh treats it as github.com, but speaks plain HTTP to it


@contextmanager
def serving(file, packages):
    """Serves the model in this file. On leaving, fails if anything broke GitHub's descriptions."""
    with Server(file, packages) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
    assert not server.faults, "\n".join(server.faults)


class Server(HTTPServer):
    """Answers one request at a time. It is gh's proxy for every host, so no request can go elsewhere."""

    def __init__(self, file, packages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.file, self.packages = file, packages
        self.requests, self.faults = [], []

    def environment(self):
        """The variables that send `gh` here, and make the bare repository look like a clone of ours."""
        return {
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{self.server_port}"),
            "GH_HOST": HOST,
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "0",
            "DO_NOT_TRACK": "1",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.http://{HOST}/acme/shop.insteadOf",
            "GIT_CONFIG_VALUE_0": str(self.file.with_suffix(".git")),
        }

    def answer(self, request, headers):
        self.requests.append(request)
        address = urlsplit(request.url)
        if address.netloc != f"api.{HOST}":
            self.faults.append(f"{request.method} {request.url} is for another host.")
            return rest.NOT_FOUND
        if "Authorization" not in headers:
            return rest.Reply(401, {"message": "Requires authentication"})
        with model.changing(self.file) as github:
            if trouble := github.state["trouble"]:
                return rest.Reply(trouble[0], {"message": trouble[1]})
            if address.path == "/graphql":
                schema = descriptions.graphql_schema(self.packages)
                body, faults = graphql_api.answer(schema, github, request.body)
                reply = rest.Reply(200, body)
            else:
                reply = rest.answer(github, request)
                faults = descriptions.rest_faults(self.packages, request, reply)
        self.faults += faults
        return reply

    def handle_error(self, request, client_address):
        self.faults.append(traceback.format_exc())


class _Handler(BaseHTTPRequestHandler):
    def read_body(self):
        """gh sends what it reads from stdin in chunks."""
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def do_GET(self):
        sent = self.read_body()
        request = rest.Request(self.command, self.path, json.loads(sent) if sent else None)
        reply = self.server.answer(request, self.headers)
        body = b"" if reply.body is None else json.dumps(reply.body).encode()
        kind = {"Content-Type": "application/json; charset=utf-8"} if body else {}
        self.send_response(reply.status)
        for name, value in (kind | {"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass
