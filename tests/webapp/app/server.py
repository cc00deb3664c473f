"""A list of notes. Its Clear button is broken on purpose: the server says yes, and keeps the notes."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

notes = []


def clear():
    notes.copy().clear()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/api/notes":
            self.answer(json.dumps(notes))
        else:
            self.answer(Path("index.html").read_text(), "text/html")

    def do_POST(self):
        notes.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer("{}")

    def do_DELETE(self):
        clear()
        self.answer("{}")

    def answer(self, body, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
