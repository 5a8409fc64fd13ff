"""An OpenAI-compatible server on loopback, whose replies come from a script.

`handlers[task](prompt)` returns a dict to send as JSON, or a `Reply` for anything less well-behaved. A request with
no schema, and so no task name, goes to the task last seen with that system message, else to `handlers["*"]`.
The writer's requests go to `compose`. If there is such a handler, those for the overview, a topic or a briefing go to
`synthesise`, a second draft to `rival`, and two drafts to `edit`. One with a picture goes to `look`, and a recording
is for `intercept` to answer.
`handlers["embed"](text)` may replace the built-in bag-of-words vectors.
"""

import json
import re
import threading
import time
import traceback
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# For a request whose reply's shape is only in its system message.
_WRITING = {"sees across the sources": "synthesise", "favourite pages": "rival", "two drafts": "edit"}
_TASK_BY_FIELD = {"takeaways": "extract", "faults": "check", "disagreements": "relate", "verdicts": "identify"}


@dataclass
class Reply:
    content: str | dict = ""
    finish_reason: str | None = "stop"  # None: the stream just ends
    status: int = 200  # if it is not 200, `content` is the error's message
    headers: dict = field(default_factory=dict)
    body: object = None  # sent as it is, in place of a completion or an error
    reasoning: str = ""
    prompt_tokens: int | None = None
    usage: dict = field(default_factory=dict)  # counts that replace the usual ones
    stream: bool = True  # False: one JSON completion, even if a stream was asked for
    pause: float = 0  # seconds before each piece of a stream
    hang_up: bool = False  # close the connection without a word
    keep_alives: int = 0  # comment lines before the first piece

    @property
    def text(self):
        return self.content if isinstance(self.content, str) else json.dumps(self.content, ensure_ascii=False)


@dataclass
class Request:
    task: str
    system: str
    prompt: str
    body: dict
    headers: dict  # names in lower case


def bag_of_words(text):
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.casefold()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


class ScriptedModel:
    """`intercept(request)` sees each request first and may return a `Reply`. `pages` are answers to GET, by path."""

    def __init__(self, handlers=None, *, intercept=None, pages=None, port=0):
        # Unless it is given a checker, it is a model that cannot check.
        self.handlers = {"check": lambda prompt: {}} | (handlers or {})
        self.intercept = intercept
        self.pages = dict(pages or {})
        self.requests = []
        self.errors = []  # what handlers raised; the first is raised again on leaving the `with`
        self.on_load = lambda: None  # Ollama's request to load a model
        self.tasks = {}  # by system prompt
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.script = self
        self.base_url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.errors:
            raise self.errors[0]

    def settings(self, **more):
        """A [model] table for wikid.toml."""
        values = {"base_url": self.base_url, "name": "scripted"} | more
        return "[model]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())

    def answer(self, path, body, headers):
        request = self._record(path, body, headers)
        reply = self.intercept(request) if self.intercept else None
        if reply is None and request.task == "embed":
            vectors = map(self.handlers.get("embed", bag_of_words), body["input"])
            reply = Reply(body={"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]})
        if reply is None:
            reply = self.scripted(request)
        return request, reply if isinstance(reply, Reply) else Reply(reply)

    def scripted(self, request):
        task = "compose" if request.task in _WRITING.values() and request.task not in self.handlers else request.task
        reply = (self.handlers.get(task) or self.handlers["*"])(request.prompt)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _record(self, path, body, headers):
        if path.endswith("/embeddings"):
            request = Request("embed", "", "\n".join(body["input"]), body, headers)
        elif path.endswith("/audio/transcriptions"):
            request = Request("transcribe", "", "", body, headers)
        elif isinstance(parts := body["messages"][-1]["content"], list):
            request = Request("look", body["messages"][0]["content"], parts[0]["text"], body, headers)
        else:
            said = {message["role"]: message["content"] for message in body["messages"]}
            system = said.get("system", "")
            if name := body.get("response_format", {}).get("json_schema", {}).get("name"):
                self.tasks[system] = name
            elif name := next((task for field, task in _TASK_BY_FIELD.items() if f'"{field}": [' in system), None):
                self.tasks.setdefault(system, name)
            elif "# Pages to write" in said["user"]:
                self.tasks[system] = next((task for words, task in _WRITING.items() if words in system), "compose")
            elif "# Question" in said["user"]:
                self.tasks[system] = "ask"
            request = Request(self.tasks.get(system, "*"), system, said["user"], body, headers)
        self.requests.append(request)
        return request


def _form(content_type, sent):
    parts = (
        part.partition(b"\r\n\r\n") for part in sent.split(b"--" + content_type.partition("boundary=")[2].encode())
    )
    return {re.search(rb'name="(.*?)"', head)[1].decode(): value[:-2] for head, _, value in parts if value}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        page = self.server.script.pages.get(self.path)
        self._send(404 if page is None else 200, page or {})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:
            return
        if self.path == "/api/generate":
            self.server.script.on_load()
            self._send(200, {"done": True, "done_reason": "load"})
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = _form(headers["content-type"], sent) if self.path.endswith("/transcriptions") else json.loads(sent)
        try:
            request, reply = self.server.script.answer(self.path, body, headers)
        except Exception as error:
            traceback.print_exc()
            self.server.script.errors.append(error)
            self._send(500, {"error": {"message": repr(error)}})
            return
        if reply.hang_up:
            return
        if reply.body is not None:
            self._send(reply.status, reply.body, reply.headers)
        elif reply.status != 200:
            self._send(reply.status, {"error": {"message": reply.content}}, reply.headers)
        else:
            self._complete(request, reply)

    def _complete(self, request, reply):
        text = reply.text
        counted = len((request.system + request.prompt).encode()) // 4
        usage = {"prompt_tokens": reply.prompt_tokens or counted, "completion_tokens": len(text) // 4 + 1} | reply.usage
        if not (reply.stream and request.body.get("stream")):
            message = {"role": "assistant", "content": text, "reasoning_content": reply.reasoning}
            self._send(200, {"choices": [{"message": message, "finish_reason": reply.finish_reason}], "usage": usage})
            return
        step = len(text) // 4 + 1
        deltas = [{"reasoning_content": reply.reasoning}]
        deltas += [{"content": text[start : start + step]} for start in range(0, len(text), step)]
        events = [{"choices": [{"delta": delta}]} for delta in deltas]
        if reply.finish_reason:
            events.append({"choices": [{"delta": {}, "finish_reason": reply.finish_reason}]})
            events.append({"choices": [], "usage": usage})
        lines = [": waiting"] * reply.keep_alives + [f"data: {json.dumps(e, ensure_ascii=False)}" for e in events]
        self._begin(200, {"Content-Type": "text/event-stream"} | reply.headers)
        for line in lines + ["data: [DONE]"] * bool(reply.finish_reason):
            time.sleep(reply.pause)
            self.wfile.write(f"{line}\n\n".encode())

    def _send(self, status, body, headers=None):
        kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        self._begin(status, {"Content-Type": kind, "Content-Length": len(text.encode())} | (headers or {}))
        self.wfile.write(text.encode())

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
