"""The memory of `serve` with many open pages while a scripted agent works, and how soon a change shows."""

import http.client
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from threading import Event, Thread
from urllib.parse import urlsplit

import psutil

from bench.figures import Figure
from bench.programs import ENVIRONMENT, FEATLEDGER, PATIENCE, end
from bench.run import Run
from bench.sections.soak import SAMPLES, finish_an_item, memory_figures

PAGES = 50
MINUTES = 10
LAST_WORD = "Stillhere"


class Page(Thread):
    """Reads one stream. One that `reloads` comes back after every few events, as a phone does."""

    def __init__(self, url: str, reloads: bool) -> None:
        super().__init__(daemon=True)
        self._url, self._reloads = urlsplit(url), reloads
        self.events, self.saw_last, self.saw_last_at = 0, Event(), 0.0

    def run(self) -> None:
        with suppress(OSError, http.client.HTTPException):
            while not self.saw_last.is_set():
                connection = http.client.HTTPConnection(self._url.netloc)
                connection.request("GET", f"/events?view=/&{self._url.query}")
                with connection.getresponse() as reply:
                    assert reply.status == 200
                    self._read(reply)
                connection.close()

    def _read(self, reply: http.client.HTTPResponse) -> None:
        while line := reply.readline():
            if line.startswith(b"data: {"):
                self.events += 1
                if LAST_WORD.encode() in line:
                    self.saw_last_at = time.perf_counter()
                    self.saw_last.set()
                if self.saw_last.is_set() or (self._reloads and self.events % 10 == 0):
                    return


def measure(run: Run) -> Iterator[Figure]:
    size, minutes, samples = run.sizes[0], run.minutes or MINUTES, []
    project = run.worked_project(size)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [FEATLEDGER, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=project, env=ENVIRONMENT, start_new_session=True, **pipes) as server:
        try:
            url, process = server.stdout.readline().decode().strip(), psutil.Process(server.pid)
            pages = [Page(url, reloads=number % 10 == 0) for number in range(PAGES)]
            for page in pages:
                page.start()
            laps, began = count(), time.monotonic()
            for sample in range(1, SAMPLES + 1):
                while time.monotonic() < began + minutes * 60 * sample / SAMPLES:
                    finish_an_item(project, size, lap := next(laps))
                samples.append(((time.monotonic() - began) / 60, process.memory_info().rss / 2**20))
                print(f"(minute {samples[-1][0]:.1f}, {lap + 1} commits: {samples[-1][1]:.1f} MB)")
            share = sum(process.cpu_times()[:2]) / (time.monotonic() - began)
            # A server that had stopped sending would be level too.
            with (project / "BACKLOG.md").open("a") as backlog:
                backlog.write(f"- [ ] Is the page {LAST_WORD}?\n")
            written = time.perf_counter()
            assert all(page.saw_last.wait(PATIENCE) for page in pages)
        finally:
            end(server)
    yield from memory_figures(f"{PAGES} pages", samples)
    yield Figure("updates sent", "", sum(page.events for page in pages))
    yield Figure("processor time, of one core", "%", share * 100)
    latest = max(page.saw_last_at for page in pages)
    yield Figure("a question reaches the last page", "ms", (latest - written) * 1000, target=1000)
