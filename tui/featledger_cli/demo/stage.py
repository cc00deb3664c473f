"""The workbench as the narrator's thread uses it."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress

from featledger.model.proving import Outcome
from featledger_tui.app import Workbench
from featledger_tui.proving.screen import ProveScreen

_FALSE = (Outcome.FAILING, Outcome.NOT_BUILT)
_LOOK_EVERY = 0.05


class Stage:
    """Each key's method returns False, and presses nothing, while the person is in a dialog or typing."""

    def __init__(self, app: Workbench) -> None:
        self._app, self.project, self.narrate = app, app.project, app.narrate

    @property
    def is_up(self) -> bool:
        return self._app.is_running and hasattr(self._app, "main") and self._app.main.snapshot is not None

    def is_idle(self) -> bool:
        session = self._app.main.session
        # Asked in the session's thread, so after all that a key has left for it to do.
        return self._on_screen(lambda: session.call(lambda: session.queue().is_idle))

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {judged.id: judged.outcome for judged in self._app.main.session.proving.items}

    def prove(self) -> bool:
        async def press() -> bool:
            main = self._app.main
            if self._app.screen is main and main.filter is None:
                return await self._press("p")
            return isinstance(self._app.screen, ProveScreen)

        return self._on_screen(press)

    def tick_the_false(self) -> bool:
        async def press() -> bool:
            main = self._app.main
            false = (judged for judged in main.session.proving.items if judged.outcome in _FALSE)
            # The key would untick them again.
            return all(map(main.prove_choices.has, false)) or await self._press_on_results("A")

        return self._on_screen(press)

    def take(self) -> bool:
        return self._on_screen(lambda: self._press_on_results("enter"))

    async def _press_on_results(self, key: str) -> bool:
        """Nothing is pressed for a person who has left the results."""
        if isinstance(self._app.screen, ProveScreen):
            return await self._press(key)
        return self._app.screen is self._app.main

    async def _press(self, key: str) -> bool:
        """Runs what the key is bound to. Unlike a simulated key, it has been handled when this returns."""
        if binding := self._app.screen.active_bindings.get(key):
            await self._app.run_action(binding.binding.action, binding.node)
        return True

    def _on_screen(self, work: Callable[[], Awaitable[bool]]) -> bool:
        """Runs it in the app's thread. `call_from_thread` would wait for ever if the person quit."""
        answer: Future[bool] = Future()

        async def run() -> None:
            answer.set_result(await work())

        if self._app.is_running:
            self._app.call_later(run)
        while self._app.is_running:
            with suppress(TimeoutError):
                return answer.result(_LOOK_EVERY)
        return False
