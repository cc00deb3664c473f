"""Claude Code's `--output-format stream-json`."""

import re
from pathlib import Path
from typing import Any

from featledger.agents.clients.failures import Failure, failure_in_error, is_bare_limit
from featledger.agents.clients.reader import OnEvent, Reader, amount, is_writer, text_of
from featledger.model.jobs import Ending

_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_NOT_GRANTED = re.compile(r"Claude requested permissions? to |Permission to use \w+ has been denied")
_MODES_THAT_WRITE = ("acceptEdits", "bypassPermissions")


class Claude(Reader):
    def __init__(self, say: OnEvent, root: Path) -> None:
        super().__init__(say, root)
        self._limit: Failure | None = None
        self._may_write = False
        self._lacked_permission = False

    @staticmethod
    def knows(event: object) -> bool:
        match event:
            case (
                {"type": "system" | "result", "subtype": str()}
                | {"type": "result", "is_error": bool()}
                | {"type": "assistant", "message": {"content": list()}}
                | {"type": "rate_limit_event"}
            ):
                return True
        return False

    def read(self, event: object) -> None:
        match event:
            case {"type": "system", "subtype": "init", "permissionMode": mode}:
                self._may_write = mode in _MODES_THAT_WRITE
            case {"type": "system", "subtype": "api_retry", "error": str(error)}:
                self.say("error", f"The model's API failed ({error}). The client tries again.")
                if error == "rate_limit":
                    self.failure = self._limit or Failure(Ending.LIMITED, "The API's rate limit was reached.")
            case {"type": "rate_limit_event", "rate_limit_info": dict(info)}:
                self._note_limit(info)
            case {"type": "assistant", "error": str(), "message": {"content": content}}:
                self.failure = self._judged(text_of(content))  # the client's words, not the model's
                self.say("error", text_of(content))
            case {"type": "assistant", "message": {"content": list(blocks)}}:
                self.failure = None
                for block in blocks:
                    self._block(block)
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    self._answer(block)
            case {"type": "result", **result}:
                self._result(result)

    def _note_limit(self, info: dict[str, Any]) -> None:
        self._limit = None
        # With extra usage on, the plan's window is rejected and the work goes on.
        if info.get("status") == "rejected" and not info.get("isUsingOverage"):
            self._limit = Failure(
                Ending.LIMITED, "The usage limit was reached.", amount(info.get("resetsAt"))
            )
            self.failure = self._limit

    def _block(self, block: object) -> None:
        match block:
            case {"type": "text", "text": str(text)}:
                self.said(text)
            case {"type": "thinking", "thinking": str(text)}:
                self.thought(text)
            case {"type": "tool_use", "name": str(tool), "input": arguments}:
                self.called(tool, arguments)

    def _answer(self, block: object) -> None:
        match block:
            case {"type": "tool_result", "is_error": True, "content": content}:
                self._lacked_permission |= bool(_NOT_GRANTED.match(text_of(content)))
                self.tool_failed(re.sub("</?tool_use_error>", "", text_of(content)))

    def _result(self, result: dict[Any, Any]) -> None:
        self.has_ended = True
        self.cost, self.tokens = amount(result.get("total_cost_usd")), None
        match result:
            case {"modelUsage": dict(models)} if models:  # unlike `usage`, it counts subagents
                for usage in models.values():
                    self.count(usage, *_MODEL_TOKENS)
            case {"usage": usage}:
                self.count(usage, *_TOKENS)
        text, subtype = text_of(result.get("result")), str(result.get("subtype", "success"))
        if subtype.startswith("error_max_"):
            self.failure = Failure(Ending.FAILED, text_of(result.get("errors")) or subtype)
        elif result.get("is_error") or subtype != "success" or is_bare_limit(text):
            problem = text or text_of(result.get("errors")) or subtype
            self.failure = self._judged(problem, result.get("api_error_status"))
        else:
            self.message = text or self.message
            self.failure = self._refusal(result.get("permission_denials"))

    def _judged(self, problem: str, status: object = None) -> Failure:
        if self._limit:
            return self._limit._replace(problem=problem)
        return failure_in_error(problem, status)

    def _refusal(self, denials: object) -> Failure | None:
        """Finds a missing permission to write. A hook's denial, or a write elsewhere, is no fault."""
        if self._lacked_permission and not self._may_write and isinstance(denials, list):
            for denial in denials:
                match denial:
                    case {"tool_name": str(tool)} if is_writer(tool):
                        advice = "Use the claude preset, or add --permission-mode acceptEdits."
                        return Failure(Ending.CANNOT_RUN, f"Claude Code was not allowed to write. {advice}")
        return None
