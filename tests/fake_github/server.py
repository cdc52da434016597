"""The HTTP side of the mock."""

import email.utils
import hashlib
import importlib
import json
import random
import re
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

TOKEN = "ghp_only-the-api-may-see-this"
REPO = "/repos/{owner}/{repo}"
ROUTES = []
SETUPS = []


def route(method, template):
    """Serves a path, spelled as in GitHub's description, with handler(github, request, **parts).

    The handler runs under the server's lock, and returns JSON or a Reply. `owner` and `repo` are
    checked, and are not among the parts.
    """
    pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template.replace("{path}", "(?P<path>.+)"))

    def register(handler):
        ROUTES.append((method, re.compile(pattern), template, handler))
        return handler

    return register


def setup(function):
    """Has function(github) add a module's own state to each new server."""
    SETUPS.append(function)
    return function


@dataclass
class Reply:
    status: int = 200
    body: object = None  # JSON, or bytes
    headers: dict = field(default_factory=dict)


def refusal(status, message, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Reply(status, {"message": message, "documentation_url": "http://127.0.0.1/"}, headers)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: object
    template: str = None
    reply: Reply = None  # None if the connection was dropped
    planted: bool = False

    def __str__(self):
        return f"{self.method} {self.path}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        request = Request(self.command, url.path, query, self.headers, json.loads(body or "null"))
        reply = self.server.answer(request)
        if not reply:
            self.close_connection = True
            return
        body = reply.body or b""
        self.send_response_only(reply.status)
        if reply.body is not None and not isinstance(reply.body, bytes):
            body = json.dumps(reply.body).encode()
            self.send_header("Content-Type", "application/json; charset=utf-8")
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


class Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class FakeGitHub:
    """Serves the repository acme/kernels at `url`. Hold `lock` to change what is being served."""

    def __init__(self):
        self.owner, self.repo = "acme", "kernels"
        self.tokens = {TOKEN}
        self.lock = threading.RLock()
        self.requests = []
        self.errors = []  # the mock's own
        self.skew = 0  # how far its clock is ahead
        self.remaining, self.reset = 5000, 0
        self.bare = None
        self.faults = []
        self.chaos = 0  # the share of requests that fail, each in one of several ways
        self.random = random.Random(1)
        self.closed = threading.Event()
        self.listeners = []
        self.url = self.listen(self.answer)
        for module in sorted(Path(__file__).parent.glob("routes_*.py")):
            importlib.import_module(f"{__package__}.{module.stem}")
        for function in SETUPS:
            function(self)

    def __enter__(self):
        return self

    def serve_repository(self, folder):
        """From now on the branches are those that git has there. Gives the path to push to."""
        self.bare = folder / self.owner / f"{self.repo}.git"
        subprocess.run(["git", "init", "--quiet", "--bare", self.bare], check=True)
        return self.bare

    def has_commit(self, name):
        command = ["git", "cat-file", "-e", name + "^{commit}"]
        return (
            self.bare and not subprocess.run(command, cwd=self.bare, capture_output=True).returncode
        )

    def read_branches(self):
        command = ["git", "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"]
        lines = subprocess.check_output(command, cwd=self.bare, text=True).splitlines()
        return dict(map(str.split, lines))

    def __exit__(self, *_):
        self.closed.set()
        for listener in self.listeners:
            listener.shutdown()
            listener.server_close()

    def listen(self, answer):
        """Opens another port, served by answer(request), and gives its URL."""
        self.listeners.append(Listener(answer))
        return self.listeners[-1].url

    @property
    def variables(self):
        """What points gridci here."""
        return {
            "GITHUB_API_URL": self.url,
            "GH_REPO": f"{self.owner}/{self.repo}",
            "GH_TOKEN": TOKEN,
            "no_proxy": "*",
        }

    def now(self):
        return time.time() + self.skew

    def seen(self, pattern):
        """The requests so far in whose "METHOD /path" the pattern is found."""
        with self.lock:
            return [request for request in self.requests if re.search(pattern, str(request))]

    def fail(self, pattern, how, times=1, after=0):
        """Fails `times` matching requests, having let `after` of them pass. `how` is one of:

        a status or a Reply    given in place of acting
        "drop", "hang"         no action, and the connection is closed, or left open
        "lose", "lose-500"     the action is taken, but the connection is closed, or says 500
        a function             called with the request first; it may return any of the above
        """
        self.faults.append({"pattern": pattern, "how": how, "times": times, "after": after})

    def page(self, request, key, items, show=lambda item: item):
        size = min(int(request.query.get("per_page", 30)), 100)
        number = int(request.query.get("page", 1))
        shown = [show(item) for item in items[(number - 1) * size : number * size]]
        reply = Reply(200, {"total_count": len(items), key: shown})
        if number * size < len(items):
            root = f"http://{request.headers['Host']}"
            query = urlencode({**request.query, "page": number + 1})
            reply.headers["Link"] = f'<{root}{request.path}?{query}>; rel="next"'
        return reply

    def fault_for(self, request):
        for fault in self.faults:
            if fault["times"] and re.search(fault["pattern"], str(request)):
                fault["after"] -= 1
                if fault["after"] < 0:
                    fault["times"] -= 1
                    return fault["how"](request) if callable(fault["how"]) else fault["how"]
        if self.random.random() < self.chaos:
            limited = refusal(403, "You have exceeded a secondary rate limit", retry_after=0)
            return self.random.choice([500, 502, 503, "drop", "lose", "lose-500", limited])
        return None

    def inject_fault(self, request, act):
        """What act(request) replies, unless a fault is due."""
        with self.lock:
            fault = self.fault_for(request)
            reply = act(request) if fault in (None, "lose", "lose-500") else None
        request.planted = fault is not None
        if fault == "hang":
            self.closed.wait()
        if isinstance(fault, int) or fault == "lose-500":
            return Reply(500 if fault == "lose-500" else fault, b"<html>Unicorn!</html>")
        return reply if fault is None else fault if isinstance(fault, Reply) else None

    def answer(self, request):
        self.requests.append(request)
        try:
            request.reply = self.inject_fault(request, self.meter)
        except Exception as error:
            self.errors.append(f"{request}: {error!r}")
            raise
        if request.reply:
            request.reply.headers["Date"] = email.utils.formatdate(self.now(), usegmt=True)
        return request.reply

    def meter(self, request):
        if request.headers.get("Authorization", "").partition(" ")[2] not in self.tokens:
            return refusal(401, "Bad credentials")
        if self.now() >= self.reset:
            self.remaining, self.reset = 5000, int(self.now()) + 3600
        reply = self.act(request) if self.remaining else refusal(403, "API rate limit exceeded")
        if request.method == "GET" and reply.status == 200:
            etag = f'W/"{hashlib.sha1(repr(reply.body).encode()).hexdigest()}"'
            reply = Reply(304) if request.headers.get("If-None-Match") == etag else reply
            reply.headers["ETag"] = etag
        self.remaining = max(self.remaining - (reply.status != 304), 0)
        reply.headers["x-ratelimit-remaining"] = str(self.remaining)
        reply.headers["x-ratelimit-reset"] = str(self.reset)
        return reply

    def act(self, request):
        if self.bare:
            self.branches = self.read_branches()
        for method, pattern, template, handler in ROUTES:
            match = method == request.method and pattern.fullmatch(request.path)
            if not match:
                continue
            request.template = template
            parts = {name: unquote(part) for name, part in match.groupdict().items()}
            named = parts.pop("owner", self.owner), parts.pop("repo", self.repo)
            if named == (self.owner, self.repo):
                reply = handler(self, request, **parts)
                return reply if isinstance(reply, Reply) else Reply(200, reply)
        return refusal(404, "Not Found")
