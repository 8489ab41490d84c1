"""Uploads that go round boto3's client, which spends most of its CPU on finding the same answers again.

boto3 still decides everything. An upload of its own shows the address, the region and the kind of signature,
and later ones repeat that with botocore's credentials and connections.
"""

import hashlib
import hmac
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlsplit

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

from nextpdf_cli.commit.sender import Sender

# Directory buckets and multi-region access points sign in other ways, and stay with the client.
_SIGNATURE = "s3v4"
_ALGORITHM = "AWS4-HMAC-SHA256"
_CODE = re.compile(rb"<Code>([^<]*)</Code>")
_REDIRECTS = range(300, 400)


@dataclass(frozen=True, slots=True)
class _Route:
    # A key follows it.
    path: str
    # As it is signed.
    host: str
    service: str
    region: str


@dataclass(frozen=True, slots=True)
class _Way:
    route: _Route
    sender: Sender


class DirectUploads:
    def __init__(self, session: Any, client: Any) -> None:
        self._credentials = session.get_credentials()
        self._user_agent: str = client.meta.config.user_agent
        self._way: _Way | None = None
        client.meta.events.register("before-parameter-build.s3.PutObject", _note_key)
        client.meta.events.register("before-sign.s3.PutObject", _note_route)
        client.meta.events.register("after-call.s3.PutObject", self._learn)

    def put(self, key: str, data: bytes, sha256: str, headers: Mapping[str, str]) -> bool:
        """Raises as the client would. False if it is the client that must do this one."""
        if not ((way := self._way) and way.sender.understands):
            return False
        path = way.route.path + _quoted(key)
        signed = _signed(way.route, self._credentials.get_frozen_credentials(), path, headers, sha256)
        answer = way.sender.send("PUT", path, signed | {"User-Agent": self._user_agent}, data)
        status = answer.status
        if status in _REDIRECTS:
            self._way = None
            return False
        if status >= HTTPStatus.BAD_REQUEST:
            code, date = _CODE.search(answer.body), answer.headers.get(b"date", b"").decode("latin-1")
            error: Any = {
                "Error": {"Code": code[1].decode(errors="replace") if code else str(status)},
                "ResponseMetadata": {"HTTPStatusCode": status, "HTTPHeaders": {"date": date}},
            }
            raise ClientError(error, "PutObject")
        return True

    def _learn(self, http_response: Any, context: dict[str, Any], **_: object) -> None:
        """Only from an answer that shows the route to be right."""
        if self._way and not self._way.sender.understands:
            return
        if http_response.status_code in (HTTPStatus.OK, HTTPStatus.PRECONDITION_FAILED):
            route = context.get("nextpdf_route")
            self._way = route and _Way(route, Sender(http_response.raw._pool, http_response.url))


def _signed(
    route: _Route, credentials: Any, path: str, headers: Mapping[str, str], sha256: str
) -> dict[str, str]:
    """A PUT's headers, with Signature Version 4. botocore's signer gives the same, in six times as long."""
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    own = {name.lower(): " ".join(value.split()) for name, value in headers.items()}
    own |= {"host": route.host, "x-amz-content-sha256": sha256, "x-amz-date": moment}
    if credentials.token:
        own["x-amz-security-token"] = credentials.token
    names = sorted(own)
    listed, scope = ";".join(names), f"{moment[:8]}/{route.region}/{route.service}/aws4_request"
    request = "\n".join(["PUT", path, "", *[f"{name}:{own[name]}" for name in names], "", listed, sha256])
    signer = _signer(credentials.secret_key, scope).copy()
    signer.update(f"{_ALGORITHM}\n{moment}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}".encode())
    own["authorization"] = (
        f"{_ALGORITHM} Credential={credentials.access_key}/{scope}, "
        f"SignedHeaders={listed}, Signature={signer.hexdigest()}"
    )
    return own


@lru_cache(maxsize=4)
def _signer(secret_key: str, scope: str) -> hmac.HMAC:
    key = f"AWS4{secret_key}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return hmac.new(key, digestmod="sha256")


def _note_key(params: dict[str, Any], context: dict[str, Any], **_: object) -> None:
    context["nextpdf_key"] = _quoted(params["Key"])


def _note_route(
    request: AWSRequest, signature_version: object, signing_name: str, region_name: str, **_: object
) -> None:
    """Called again after each redirect."""
    context, address = request.context, request.url or ""
    key, signing = context["nextpdf_key"], context.get("signing", {})
    service, region = signing.get("signing_name") or signing_name, signing.get("region") or region_name
    is_plain = signature_version == _SIGNATURE and address.endswith(f"/{key}")
    host = S3SigV4Auth(Credentials("", ""), service, region).headers_to_sign(request)["host"]
    path = urlsplit(address).path.removesuffix(key)
    context["nextpdf_route"] = _Route(path, host, service, region) if is_plain else None


def _quoted(key: str) -> str:
    return quote(key, safe="/~")
