"""Pi's `--mode json`, which exits 0 whatever the model did."""

from typing import Any

from featledger.agents.clients.failures import failure_in_error
from featledger.agents.clients.reader import Reader, amount, text_of


class Pi(Reader):
    @staticmethod
    def knows(event: object) -> bool:
        match event:
            case {"type": "session", "cwd": str()} | {"type": "agent_start" | "message_end"}:
                return True
        return False

    def read(self, event: object) -> None:
        match event:
            case {"type": "message_end", "message": {"role": "assistant", **message}}:
                self._message(message)
            case {"type": "tool_execution_start", "toolName": str(tool), "args": arguments}:
                self.called(tool, arguments)
            case {"type": "tool_execution_end", "isError": True, "result": {"content": content}}:
                self.tool_failed(text_of(content))
            case {"type": "agent_end" | "agent_settled"}:
                self.has_ended = True

    def _message(self, message: dict[Any, Any]) -> None:
        self.count(message.get("usage"), "input", "output", "cacheRead", "cacheWrite")
        match message:
            # It reports 0 for a model whose prices it does not know.
            case {"usage": {"cost": {"total": total}}} if cost := amount(total):
                self.cost = (self.cost or 0) + cost
        blocks = message.get("content")
        for block in blocks if isinstance(blocks, list) else ():
            match block:
                case {"type": "thinking", "thinking": str(text)}:
                    self.thought(text)
        self.said(text_of(blocks))
        self.failure = None  # it retries, so only the last message counts
        if (reason := message.get("stopReason")) in ("error", "aborted"):
            problem = text_of(message.get("errorMessage")) or f"The model's answer ended with: {reason}"
            self.failure = failure_in_error(problem)
            self.say("error", problem)
