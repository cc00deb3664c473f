"""Codex's `exec --json`. It reports tokens, and no cost."""

import shlex

from featledger.agents.clients.failures import failure_in_error
from featledger.agents.clients.reader import Reader, text_of


class Codex(Reader):
    @staticmethod
    def knows(event: object) -> bool:
        match event:
            case {"type": "thread.started" | "turn.started" | "turn.completed" | "turn.failed"} | {
                "type": "item.started" | "item.completed",
                "item": dict(),
            }:
                return True
        return False

    def read(self, event: object) -> None:
        match event:
            case {"type": "item.started", "item": item}:
                self._started(item)
            case {"type": "item.completed", "item": item}:
                self._completed(item)
            case {"type": "error", "message": str(problem)}:  # it may yet reconnect
                self.failure = failure_in_error(problem)
                self.say("error", problem)
            case {"type": "turn.failed", "error": {"message": str(problem)}}:
                self.failure, self.has_ended = failure_in_error(problem), True
            case {"type": "turn.completed", **rest}:
                self.failure, self.has_ended = None, True
                self.count(rest.get("usage"), "input_tokens", "output_tokens")  # the cached are among them

    def _started(self, item: object) -> None:
        self.failure = None
        match item:
            case {"type": "command_execution", "command": str(command)}:
                self.say("ran", _without_shell(command))
            case {"type": "mcp_tool_call", "server": str(server), "tool": str(tool), **rest}:
                self.called(f"mcp__{server}__{tool}", rest.get("arguments"))

    def _completed(self, item: object) -> None:
        match item:
            case {"type": "agent_message", "text": str(text)}:
                self.failure = None
                self.said(text)
            case {"type": "reasoning", "text": str(text)}:
                self.thought(text)
            case {"type": "command_execution", "status": "failed" | "declined", **rest}:
                self.tool_failed(
                    f"Exit code {rest.get('exit_code')}\n{text_of(rest.get('aggregated_output'))}"
                )
            case {"type": "file_change", "changes": list(changes), **rest}:
                paths = ", ".join(
                    self.near(str(each.get("path"))) for each in changes if isinstance(each, dict)
                )
                if rest.get("status") == "failed":
                    self.say("error", f"Could not change {paths}")
                else:
                    self.say("wrote", paths)
            case {"type": "mcp_tool_call", "error": {"message": str(problem)}}:
                self.tool_failed(problem)
            case {"type": "mcp_tool_call", "status": "failed", "result": {"content": content}}:
                self.tool_failed(text_of(content))
            case {"type": "web_search", "query": str(query)}:
                self.say("used", f"web_search {query}")
            case {"type": "error", "message": str(problem)}:
                self.say("error", problem)


def _without_shell(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:
        return command
    match words:
        case [_, "-lc" | "-c", inner] if words[0].endswith("sh"):
            return inner
    return command
