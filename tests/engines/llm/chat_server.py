"""A chat server on loopback, whose every response a test can script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

DROP = object()  # in the place of a response: close the connection


@dataclass
class Response:
    """A status with a body, which is sent as JSON unless it is text."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    """A request as the server saw it."""

    path: str
    headers: object
    body: dict
    time: float

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(content, finish_reason="stop", usage=None, model="tiny", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 7} if usage is None else usage
    return Response(200, {"model": model, "choices": [choice], "usage": usage})


def failure(status, message="it failed", code=None, headers=None):
    return Response(status, {"error": {"message": message, "code": code}}, headers or {})


def first_empty_cell(request):
    """Reads the board out of the standard prompt, so that a reply to another board would show."""
    drawing = request.prompt.split("The position is:\n\n")[1].split("\n\n")[0]
    marks = [mark for mark in drawing if mark in "xo."]
    return completion(f"I take the first empty cell.\n\n**Answer: {marks.index('.')}**")


class ChatServer(ThreadingHTTPServer):
    """Gives the responses in `script` in order, and then whatever `respond` returns."""

    request_queue_size = 128

    def __init__(self, respond=first_empty_cell):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.script = []
        self.requests = []
        self.most_at_once = 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._at_once = 0
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has been stopped leaves a broken pipe."""

    def response_to(self, request):
        with self._lock:
            self.requests.append(request)
            if self.script:
                return self.script.pop(0)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            return self.respond(request)
        finally:
            with self._lock:
                self._at_once -= 1


class _Handler(BaseHTTPRequestHandler):
    """Speaks HTTP for a `ChatServer`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.response_to(Received(self.path, self.headers, body, monotonic()))
        if response is DROP:
            self.close_connection = True
            return
        is_text = isinstance(response.body, str)
        data = (response.body if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
