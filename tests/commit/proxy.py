"""A proxy between a store and its server, which records requests and injects faults.

Set `proxy.rule` to a function of a `Request`. It may edit the request, and returns a fault or None.
"""

import contextlib
import http.client
import json
import random
import re
import socket
import struct
import threading
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from tests.commit import loopback

RESET = "reset the connection"
LOSE_REPLY = "pass the request on, and drop the reply"
CUT_REPLY = "send half of the reply's body"
HANG = "never answer"


@dataclass(frozen=True)
class Error:
    status: int
    code: str = "Injected"
    text: str = "injected"
    headers: tuple = ()


@dataclass
class Request:
    method: str
    path: str
    headers: http.client.HTTPMessage
    body: bytes
    # What the server answered, if the request reached it.
    status: int | None = None

    @property
    def writes(self):
        return self.method in ("PUT", "POST")

    @property
    def to_gcs(self):
        return "/storage/v1/" in self.path

    @property
    def gcs_resource(self):
        return json.loads(re.search(rb"\{.*\}", self.body)[0])

    @property
    def key(self):
        """The whole object key."""
        path = urlsplit(self.path).path
        if not self.to_gcs:
            return unquote(path.split("/", 2)[2])
        return self.gcs_resource["name"] if self.method == "POST" else unquote(path.partition("/o/")[2])


def in_turn(*faults):
    """A rule that gives each request the next fault, and none after the last."""
    remaining = iter(faults)
    return lambda request: next(remaining, None)


def at_random(share, seed):
    chance = random.Random(seed)
    faults = [Error(500, "InternalError"), Error(503, "SlowDown"), Error(429), RESET, LOSE_REPLY, LOSE_REPLY]
    return lambda request: chance.choice(faults) if chance.random() < share else None


class Proxy(loopback.Server):
    def __init__(self, upstream_url, *, one_at_a_time=False):
        super().__init__(_Handler)
        self.upstream = urlsplit(upstream_url).netloc
        self.turn = threading.Lock() if one_at_a_time else contextlib.nullcontext()
        self.rule = in_turn()
        self.delay_s = 0
        self.requests = []
        self.closed = threading.Event()

    def writes_by_key(self):
        """How often the server really stored each object."""
        return Counter(request.key for request in self.requests if request.writes and request.status == 200)

    def server_close(self):
        self.closed.set()
        super().server_close()


class _Handler(loopback.Handler):
    def handle(self):
        with contextlib.closing(
            http.client.HTTPConnection(self.server.upstream, timeout=120)
        ) as self.upstream:
            super().handle()

    def serve(self, body):
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        fault = self.server.rule(request)
        time.sleep(self.server.delay_s)
        if isinstance(fault, Error):
            self.reply(fault.status, _error_body(request, fault), fault.headers)
            return
        if fault is HANG:
            self.server.closed.wait()
        if fault in (RESET, HANG):
            self.reset()
            return
        with self.server.turn:
            self.upstream.request(request.method, request.path, request.body, dict(request.headers))
            response = self.upstream.getresponse()
            content = response.read()
        request.status = response.status
        if fault is LOSE_REPLY:
            self.reset()
        elif fault is CUT_REPLY:
            head = b"HTTP/1.1 %d Cut\r\nContent-Length: %d\r\n\r\n" % (response.status, len(content))
            self.wfile.write(head + content[: len(content) // 2])
            self.close_connection = True
        else:
            self.reply(response.status, content, response.getheaders())

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()
        self.close_connection = True


def _error_body(request, error):
    if request.to_gcs:
        return json.dumps({"error": {"code": error.status, "message": error.text}}).encode()
    return f"<Error><Code>{error.code}</Code><Message>{error.text}</Message></Error>".encode()
