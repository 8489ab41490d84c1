"""Uploads that go round Google's client and `requests`, where most of an upload's CPU is spent.

The credentials, the endpoint and the connections are still the client's.
"""

import contextlib
import os
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson
import requests
from google.api_core.exceptions import from_http_status
from google.auth.transport.requests import Request

from nextpdf_cli.commit import bucket
from nextpdf_cli.commit.sender import Sender

_PARTS = (
    b"--%b\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%b\r\n--%b\r\nContent-Type: %b\r\n\r\n"
)


class DirectUploads:
    def __init__(self, client: Any, bucket_name: str) -> None:
        session = client._http
        self._credentials = session.credentials
        self._refreshing = Request()
        self._address = f"{client.api_endpoint}/upload/storage/v1/b/{bucket_name}/o"
        self._user_agent = client._connection.user_agent
        sample = requests.Request("POST", self._address).prepare()
        adapter = session.get_adapter(self._address)
        pool = adapter.get_connection_with_tls_context(sample, session.verify, session.proxies)
        adapter.cert_verify(pool, self._address, session.verify, session.cert)
        self._sender = Sender(pool, self._address)
        self._host = urlsplit(bucket.plain_endpoint(self._address)).netloc
        self._path = sample.path_url

    def put(self, resource: Mapping[str, Any], data: bytes, query: Mapping[str, object]) -> bool:
        """Raises as the client would. False if it is the client that must do this one."""
        if not self._sender.understands:
            return False
        mark = os.urandom(16).hex().encode()
        head = _PARTS % (mark, orjson.dumps(resource), mark, resource["contentType"].encode())
        headers = {
            "Content-Type": f"multipart/related; boundary={mark.decode()}",
            "Host": self._host,
            "User-Agent": self._user_agent,
        }
        self._credentials.before_request(self._refreshing, "POST", self._address, headers)
        path = f"{self._path}?uploadType=multipart&{urlencode(query)}".removesuffix("&")
        answer = self._sender.send("POST", path, headers, head, data, b"\r\n--%b--" % mark)
        if answer.status == HTTPStatus.UNAUTHORIZED and self._credentials.token:
            # The client gets a new token.
            return False
        if answer.status != HTTPStatus.OK:
            raise from_http_status(answer.status, answer.body.decode(errors="replace"))  # type: ignore[no-untyped-call]
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if orjson.loads(answer.body)["crc32c"] == resource["crc32c"]:
                return True
        raise bucket.garbled()
