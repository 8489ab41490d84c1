"""An upload counts as answered only with a whole answer, and a connection is kept only if it is in step."""

import contextlib
import socket
import threading

import pytest
import urllib3

from nextpdf_cli.commit import bucket
from nextpdf_cli.commit.sender import Sender
from tests.commit import loopback

FINE = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nfine"
HANG_UP = object()


class Scripted(loopback.Handler):
    def serve(self, body):
        self.server.seen.append((self.client_address, body))
        for piece in next(self.server.script):
            if piece is HANG_UP:
                self.close_connection = True
            else:
                self.wfile.write(piece)


@contextlib.contextmanager
def answering(*script):
    server = loopback.Server(Scripted)
    server.script, server.seen = iter(script), []
    with server.running(), urllib3.connection_from_url(server.url) as pool:
        sender = Sender(pool, server.url)
        yield (
            (lambda **headers: sender.send("PUT", "/a", {"Host": "here", **headers}, b"one", b"two")),
            server,
        )


@pytest.mark.parametrize(
    ("answer", "connections"),
    [
        ([FINE], 1),
        ([bytes([byte]) for byte in FINE], 1),
        ([b"HTTP/1.1 100 Continue\r\n\r\n", FINE], 1),
        ([b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nfi\r\n", b"2\r\nne\r\n0\r\n\r\n"], 1),
        ([FINE.replace(b"OK", b"OK\r\nConnection: close"), HANG_UP], 2),
        ([b"HTTP/1.0 200 OK\r\n\r\nfine", HANG_UP], 2),
    ],
    ids=["at once", "by the byte", "after a 100", "in chunks", "closing", "until the end"],
)
def test_each_form_of_answer_is_read_whole(answer, connections):
    with answering(answer, [FINE.replace(b"200", b"412")]) as (send, server):
        first, second = send(), send()
    assert (first.status, first.body, second.status) == (200, b"fine", 412)
    assert [body for _, body in server.seen] == [b"onetwo"] * 2
    assert len({address for address, _ in server.seen}) == connections


@pytest.mark.parametrize(
    "answer",
    [
        [HANG_UP],
        [FINE[:20], HANG_UP],
        [FINE[:-1], HANG_UP],
        [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nfi\r\n", HANG_UP],
        [b"HTTP/1.1 100 Continue\r\n\r\n", HANG_UP],
        [b"SSH-2.0-OpenSSH\r\n"],
        [FINE + FINE],
        [b"HTTP/1.1 200 OK\r\n\r\n", bytes(2 << 20)],
        [],
    ],
    ids=["none", "cut head", "cut body", "cut chunks", "only a 100", "no HTTP", "two", "endless", "silence"],
)
def test_what_is_no_whole_answer_fails_and_costs_its_connection(answer, monkeypatch):
    if not answer:
        monkeypatch.setattr(bucket, "READ_TIMEOUT_S", 0.2)
    with answering(answer, [FINE.replace(b"200", b"412")]) as (send, server):
        with pytest.raises(urllib3.exceptions.HTTPError):
            send()
        monkeypatch.undo()
        assert send().status == 412
    assert len({address for address, _ in server.seen}) == 2


def test_a_refusal_is_heard_though_the_server_has_not_read_the_body():
    def refuse():
        connection, _ = listener.accept()
        with connection:
            connection.recv(100)
            connection.sendall(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse, daemon=True).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with urllib3.connection_from_url(address) as pool:
            assert Sender(pool, address).send("PUT", "/a", {"Host": "here"}, bytes(32 << 20)).status == 403


@pytest.mark.parametrize("value", ["a\nb: c", "a\rb", "a\r\n"])
def test_a_header_stays_one_line(value):
    with answering() as (send, server), pytest.raises(urllib3.exceptions.InvalidHeader):
        send(Token=value)
    assert not server.seen
