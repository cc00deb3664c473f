"""The app that a person starts for a walk-through."""

from collections.abc import Callable
from threading import Event, Thread
from typing import TYPE_CHECKING

from featledger.model.config import URL_VARIABLE, Config
from featledger.store.crash_log import explain

if TYPE_CHECKING:
    from featledger.project import Project

_LOOK_SECONDS = 2


class RunningApp:
    """Keeps the project's servers up until `stop`. It reports each change from a thread of its own."""

    def __init__(self, project: "Project", changed: Callable[[], object], failed: Callable[[str], object]):
        self._project, self._changed, self._failed = project, changed, failed
        self._stop, self._threads = Event(), list[Thread]()
        self._stop.set()
        self.address = ""  # empty until it is ready

    @property
    def is_on(self) -> bool:
        return not self._stop.is_set()

    def start(self, config: Config) -> None:
        if not self.is_on:
            self._stop, self.address = Event(), ""
            thread = Thread(target=self._serve, args=(config, self._stop, self._threads), name="app")
            self._threads = [thread]
            thread.start()
            self._changed()

    def stop(self) -> None:
        self._stop.set()
        self._changed()

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _serve(self, config: Config, stop: Event, earlier: list[Thread]) -> None:
        from featledger.testsuites.served import servers_of

        for thread in earlier:
            thread.join()
        try:
            with servers_of(config, self._project.root, stop) as servers:
                self.address = servers.reset()[URL_VARIABLE]
                self._changed()
                while not stop.wait(_LOOK_SECONDS):
                    if servers.has_ended:
                        self._failed("The app has ended.")
                        break
        except Exception as error:
            if not stop.is_set():
                self._failed(explain(error))
        if not stop.is_set():
            stop.set()
            self._changed()
