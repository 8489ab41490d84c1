"""Sends an upload in one piece, and reads the answer with llhttp. `http.client` would triple its CPU.

The connections are an SDK's, so they have its proxies and certificates.
"""

import contextlib
import http.client
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import httptools
from urllib3 import exceptions
from urllib3.util.proxy import connection_requires_http_tunnel

from nextpdf_cli.commit import bucket

_PIECE_BYTES = 16 << 10
_MAX_ANSWER_BYTES = 1 << 20


class Answer:
    """The parser calls its `on_` methods."""

    def __init__(self) -> None:
        self.status = 0
        # By their names in small letters.
        self.headers: dict[bytes, bytes] = {}
        self.body = b""
        self.is_whole = self.keeps_connection = False
        self._parser: Any = httptools.HttpResponseParser(self)

    def read(self, connection: Any) -> None:
        left = _MAX_ANSWER_BYTES
        try:
            while not self.is_whole:
                piece = connection.recv(_PIECE_BYTES)
                left -= len(piece)
                if left < 0 or not (piece or self._ends_with_connection()):
                    raise exceptions.ProtocolError
                self.is_whole = not piece
                self._parser.feed_data(piece)
        finally:
            # It refers back to this.
            self._parser = None

    def _ends_with_connection(self) -> bool:
        """RFC 9112, 6.3."""
        return self.status >= 200 and self.headers.keys().isdisjoint(
            (b"content-length", b"transfer-encoding")
        )

    def on_message_begin(self) -> None:
        if self.is_whole:
            # The parser fails with it. Either answer may be another request's.
            raise exceptions.ProtocolError
        self.status, self.headers = 0, {}

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()

    def on_body(self, piece: bytes) -> None:
        self.body += piece

    def on_message_complete(self) -> None:
        # An answer such as `100 Continue` is followed by the real one.
        self.is_whole = self.status >= 200
        self.keeps_connection = self.is_whole and self._parser.should_keep_alive()


class Sender:
    def __init__(self, pool: Any, address: str) -> None:
        """`pool` is the one of urllib3's that the SDK has for that address."""
        parts = urlsplit(address)
        self._pool = pool
        # False once llhttp has turned an answer down. An SDK is more lenient, and should go on instead.
        self.understands = True
        self._is_tunnelled = connection_requires_http_tunnel(pool.proxy, pool.proxy_config, parts.scheme)
        is_forwarded = pool.proxy is not None and not self._is_tunnelled
        self._start = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if is_forwarded else ""
        self._for_proxy = dict(pool.proxy_headers) if is_forwarded else {}

    def send(self, method: str, path: str, headers: Mapping[str, str], *body: bytes) -> Answer:
        """`headers` has the host. A failure is one of urllib3's, and the request may have arrived."""
        own = {"Accept-Encoding": "identity", "Content-Length": sum(map(len, body)), **self._for_proxy}
        lines = [f"{name}: {value}" for name, value in {**headers, **own}.items()]
        head = "\r\n".join([f"{method} {self._start}{path} HTTP/1.1", *lines, "\r\n"]).encode()
        if not head.count(b"\n") == head.count(b"\r") == len(lines) + 2:
            raise exceptions.InvalidHeader
        answer, connection = Answer(), self._pool._get_conn()
        is_reusable = False
        try:
            socket = self._opened(connection)
            is_sent = False
            # A server may refuse a request, and hang up, before it has read all of it.
            with contextlib.suppress(ConnectionError):
                socket.sendall(b"".join([head, *body]))
                is_sent = True
            answer.read(socket)
            is_reusable = is_sent and answer.keeps_connection
        except ssl.SSLError as error:
            raise exceptions.SSLError from error
        except TimeoutError as error:
            raise exceptions.TimeoutError from error
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.understands = False
            raise exceptions.ProtocolError from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise exceptions.ProtocolError from error
        finally:
            if not is_reusable:
                connection.close()
            self._pool._put_conn(connection)
        return answer

    def _opened(self, connection: Any) -> Any:
        if connection.is_closed:
            connection.timeout = bucket.CONNECT_TIMEOUT_S
            if self._is_tunnelled:
                self._pool._prepare_proxy(connection)
            else:
                connection.connect()
        if connection.sock.gettimeout() != bucket.READ_TIMEOUT_S:
            connection.sock.settimeout(bucket.READ_TIMEOUT_S)
        return connection.sock
