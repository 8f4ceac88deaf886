"""A scripted chat model on loopback. It speaks Anthropic's and OpenAI's streaming protocols."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _anthropic(answer):
    if isinstance(answer, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": answer[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": "scripted", "content": []}
    stop = "end_turn" if isinstance(answer, str) else "tool_use"
    events = [
        {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _openai(answer):
    if isinstance(answer, str):
        delta, stop = {"content": answer}, "stop"
    else:
        function = {"name": answer[0], "arguments": json.dumps(answer[1])}
        call = {"index": 0, "id": f"call{uuid.uuid4().hex}", "type": "function", "function": function}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    choices = [{"delta": {"role": "assistant"} | delta}, {"delta": {}, "finish_reason": stop}]
    chunks = ({"id": "scripted", "choices": [{"index": 0} | choice]} for choice in choices)
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


@contextmanager
def serve(script):
    """Yields the address. `script(request)` returns the reply's text, or a tool's (name, arguments)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stream = _openai if "chat/completions" in self.path else _anthropic
            body = stream(script(request) if request.get("tools") else "Fine.").encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
