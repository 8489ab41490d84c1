"""Uploads that go round boto3's client, which spends most of its CPU on finding the same answers again.

boto3 still decides everything. An upload of its own shows the address, the region and the kind of signature,
and later ones repeat that with botocore's signer, credentials and connections.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSPreparedRequest, AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

# Directory buckets and multi-region access points sign in other ways, and stay with the client.
_SIGNATURE = "s3v4"
_CODE = re.compile(rb"<Code>([^<]*)</Code>")
_REDIRECTS = range(300, 400)


@dataclass(frozen=True, slots=True)
class _Route:
    # A key follows it.
    address: str
    # As it is signed.
    host: str
    service: str
    region: str


class _Signer(S3SigV4Auth):
    """For headers in a plain dict. botocore's own are an e-mail's, and take most of the time."""

    def headers_to_sign(self, request: AWSRequest) -> Any:
        own = {name.lower(): value for name, value in request.headers.items()}
        return own | {"host": request.context["host"]}

    def canonical_headers(self, headers_to_sign: Any) -> str:
        return "\n".join(
            [f"{name}:{' '.join(value.split())}" for name, value in sorted(headers_to_sign.items())]
        )

    def payload(self, request: AWSRequest) -> str:
        return str(request.context["sha256"])


class DirectUploads:
    def __init__(self, session: Any, client: Any) -> None:
        self._credentials = session.get_credentials()
        # They have the client's proxies, certificates and timeouts.
        self._connections = client._endpoint.http_session
        self._user_agent: str = client.meta.config.user_agent
        self._route: _Route | None = None
        client.meta.events.register("before-parameter-build.s3.PutObject", _note_key)
        client.meta.events.register("before-sign.s3.PutObject", _note_route)
        client.meta.events.register("after-call.s3.PutObject", self._learn)

    def put(self, key: str, data: bytes, sha256: str, headers: Mapping[str, str]) -> bool:
        """Raises as the client would. False if it is the client that must do this one."""
        if not (route := self._route):
            return False
        request: Any = AWSRequest("PUT", route.address + _quoted(key))
        request.headers, request.context = dict(headers), {"sha256": sha256, "host": route.host}
        _Signer(self._credentials.get_frozen_credentials(), route.service, route.region).add_auth(request)
        signed: Any = {**request.headers, "User-Agent": self._user_agent, "Content-Length": str(len(data))}
        response = self._connections.send(AWSPreparedRequest("PUT", request.url, signed, data, False))
        status = response.status_code
        if status in _REDIRECTS:
            self._route = None
            return False
        if status >= HTTPStatus.BAD_REQUEST:
            code = _CODE.search(response.content)
            answer: Any = {
                "Error": {"Code": code[1].decode(errors="replace") if code else str(status)},
                "ResponseMetadata": {"HTTPStatusCode": status, "HTTPHeaders": response.headers},
            }
            raise ClientError(answer, "PutObject")
        return True

    def _learn(self, http_response: Any, context: dict[str, Any], **_: object) -> None:
        """Only from an answer that shows the route to be right."""
        if http_response.status_code in (HTTPStatus.OK, HTTPStatus.PRECONDITION_FAILED):
            self._route = context.get("nextpdf_route")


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
    context["nextpdf_route"] = _Route(address.removesuffix(key), host, service, region) if is_plain else None


def _quoted(key: str) -> str:
    return quote(key, safe="/~")
