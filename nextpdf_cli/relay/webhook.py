"""Events as HTTP POSTs, one at a time, signed by the Standard Webhooks scheme."""

import base64
import binascii
import hmac
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import urllib3

from nextpdf_cli.errors import Stop, UsageError
from nextpdf_cli.records import Event
from nextpdf_cli.relay.drain import digest_of_id
from nextpdf_cli.retry import RetryPolicy

_MAX_RETRY_AFTER_S = 300
_MAX_ANSWER_BYTES = 64 << 10
_TRANSIENT_STATUSES = frozenset((408, 425, 429, *range(500, 600)))


@dataclass(frozen=True, slots=True)
class _Failure:
    cause: str
    transient: bool = True
    retry_after_s: float = 0


class WebhookRelay:
    """Messages name the host alone, since a webhook's path or query is often its secret."""

    def __init__(self, url: str, *, secret: str | None, timeout_s: float, retry: RetryPolicy) -> None:
        try:
            address = urllib3.util.parse_url(url)
            self._pool = urllib3.connection_from_url(url, timeout=timeout_s or None, retries=False)
        except urllib3.exceptions.HTTPError:
            raise UsageError("--to is not a valid URL. Give one such as https://example.com/hook.") from None
        self._host = address.netloc
        self._path = address.request_uri
        self._headers = {
            "content-type": "application/json",
            **urllib3.make_headers(user_agent="nextpdf", basic_auth=address.auth and unquote(address.auth)),
        }
        self._key = _signing_key(secret) if secret else None
        self._retry = retry

    def deliver(self, events: Sequence[Event]) -> Iterator[Sequence[Event]]:
        for event in events:
            attempt = 1
            while failure := self._post(event):
                if failure.retry_after_s > _MAX_RETRY_AFTER_S:
                    raise Stop(
                        f"The webhook at {self._host} asked for {failure.retry_after_s:,.0f} s of rest."
                    )
                if not failure.transient or attempt >= self._retry.max_attempts:
                    raise Stop(f"The webhook at {self._host} {failure.cause} (attempt {attempt}).")
                time.sleep(max(failure.retry_after_s, self._retry.delay_s(attempt)))
                attempt += 1
            yield [event]

    def _post(self, event: Event) -> _Failure | None:
        headers = self._headers | self._signed_headers(event)
        try:
            answer = self._pool.urlopen(
                "POST", self._path, event.body, headers, redirect=False, preload_content=False
            )
        except urllib3.exceptions.SSLError as error:
            return _Failure(f"failed the TLS handshake: {error}", "CERTIFICATE" not in str(error))
        except urllib3.exceptions.NewConnectionError:
            return _Failure("could not be reached")
        except urllib3.exceptions.TimeoutError:
            return _Failure("did not answer in time")
        except urllib3.exceptions.HTTPError:
            return _Failure("broke the connection")
        _release(answer)
        if 200 <= answer.status < 300:
            return None
        cause = f"answered {answer.status}" + (
            ", a redirect, which is not followed" * (answer.status // 100 == 3)
        )
        return _Failure(cause, answer.status in _TRANSIENT_STATUSES, _retry_after_s(answer))

    def _signed_headers(self, event: Event) -> dict[str, str]:
        message_id, now = digest_of_id(event), str(int(time.time()))
        headers = {"webhook-id": message_id, "webhook-timestamp": now}
        if self._key:
            signature = hmac.digest(self._key, f"{message_id}.{now}.".encode() + event.body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        return headers


def _signing_key(secret: str) -> bytes:
    try:
        if key := base64.b64decode(_padded(secret.strip().removeprefix("whsec_")), validate=True):
            return key
    except (binascii.Error, ValueError):
        pass
    raise UsageError(
        "The webhook secret must be base64, with or without whsec_ before it. "
        'Make one with: echo "whsec_$(openssl rand -base64 32)"'
    )


def _padded(text: str) -> str:
    return text + "=" * (-len(text) % 4)


def _release(answer: urllib3.BaseHTTPResponse) -> None:
    """Only the status counts. A short body is read, to keep the connection; any other is dropped."""
    try:
        if answer.length_remaining is not None and answer.length_remaining <= _MAX_ANSWER_BYTES:
            answer.read(decode_content=False)
            return
    except urllib3.exceptions.HTTPError:
        pass
    answer.close()
    answer.release_conn()


def _retry_after_s(answer: urllib3.BaseHTTPResponse) -> float:
    try:
        return urllib3.Retry().get_retry_after(answer) or 0
    except urllib3.exceptions.InvalidHeader:
        return 0
