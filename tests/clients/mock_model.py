"""A scripted model on loopback that speaks Anthropic's Messages API and OpenAI's Responses API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

LAST_WORDS = "Done."
USAGE = {"input_tokens": 100, "output_tokens": 10}


class Call(NamedTuple):
    """A tool call. A text as input makes it one of the Responses API's free-form calls."""

    tool: str
    input: dict | str
    namespace: str | None = None


class Refusal(NamedTuple):
    """An HTTP error, which every later request gets too: clients retry."""

    status: int
    type: str
    message: str
    details: dict | None = None
    headers: dict | None = None


class MockModel:
    """Plays one step for each request that offers tools: a Call, a Refusal, or a text that ends the turn.

    When the script runs out, it ends every turn. `requests[n]` is the body that step n answered.
    """

    def __init__(self, *script):
        self.script = list(script)
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def next_step(self, body):
        if not body.get("tools"):  # a side request, such as for the session's title
            return LAST_WORDS
        self.requests.append(body)
        if self.script and isinstance(self.script[0], Refusal):
            return self.script[0]
        return self.script.pop(0) if self.script else LAST_WORDS

    def told(self, step):
        """What the client added to the conversation since the model last spoke, before this step."""
        body = self.requests[step]
        conversation = body.get("messages") or body["input"]
        spoke = max((n for n, entry in enumerate(conversation) if _is_the_models(entry)), default=-1)
        return "\n".join(_texts(conversation[spoke + 1 :]))


def _is_the_models(entry):
    return entry.get("role") == "assistant" or entry.get("type", "").endswith("_call")


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part)
    elif isinstance(value, dict):
        yield from _texts([value.get(key) for key in ("content", "output", "text")])


def _messages_events(step, number, model):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def _responses_events(step, number, model):
    response = {"id": f"resp_{number}", "model": model}
    usage = USAGE | {"total_tokens": sum(USAGE.values())}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": _responses_item(step, number)},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _responses_item(step, number):
    if isinstance(step, str):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    call = {"call_id": f"call_{number}", "name": step.tool, "namespace": step.namespace}
    if step.tool == "tool_search":
        return call | {"type": "tool_search_call", "execution": "client", "arguments": step.input}
    if isinstance(step.input, str):
        return call | {"type": "custom_tool_call", "input": step.input}
    return call | {"type": "function_call", "arguments": json.dumps(step.input)}


ROUTES = {"/v1/messages": _messages_events, "/v1/responses": _responses_events}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        events_for = ROUTES.get(self.path.partition("?")[0])
        if events_for is None:
            self.send_error(404)
            return
        body, model = json.loads(sent), self.server.model
        step = model.next_step(body)
        if isinstance(step, Refusal):
            self._refuse(step)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events_for(step, len(model.requests), body["model"]):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _refuse(self, refusal):
        error = {"type": refusal.type, "message": refusal.message, **(refusal.details or {})}
        self.send_response(refusal.status)
        self.send_header("Content-Type", "application/json")
        for name, value in (refusal.headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps({"type": "error", "error": error}).encode())

    def log_message(self, *_):
        """Keep requests out of the test's output."""
