"""Events: saved with the outcomes that they announce, and kept until they are delivered."""

import hmac
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from nextpdf_cli.errors import Code
from nextpdf_cli.records import WITHDRAWN, Event, MadeFrom, Outcome, Receipt, Request, record
from nextpdf_cli.state.clock import now_ms, rfc3339
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.runs import Run

# From a key under the target to the scheme, container and key of a receipt.
Locate = Callable[[str], tuple[str, str, str]]


@dataclass(frozen=True, slots=True)
class PublicNames:
    """What the outside world calls a target's documents and requests."""

    locate: Locate
    secret: bytes

    def key_of(self, request: Request) -> str:
        """A plain hash would confirm a guess at a job's variables, such as a PIN."""
        if request.explicit_key:
            return request.idempotency_key
        return _keyed(self.secret, request.idempotency_key)


# A group's commits and its events ask for the same ones.
@lru_cache(maxsize=1024)
def _keyed(secret: bytes, key: str) -> str:
    return hmac.digest(secret, key.encode(), "sha256").hex()


@dataclass(frozen=True, slots=True)
class Backlog:
    pending: int
    delivered: int
    oldest_pending_at_ms: int | None


@record
class Stored:
    """The document that an event's receipt describes."""

    object_key: str
    sha256: str
    size_bytes: int | None
    page_count: int | None
    made_from: MadeFrom | None
    # None if it is committed with the event.
    committed_at_ms: int | None = None
    reused: bool = False
    replaces: str | None = None


@record
class Subject:
    """The job that an event is about."""

    offset: int
    job_id: str | None
    tenant: str
    document: str
    idempotency_key: str
    stored: Stored | None
    code: Code | None = None
    attempts: int = 0


def add(database: Database, run: Run, outcomes: Sequence[Outcome], names: PublicNames, now: int) -> None:
    """Within a transaction."""
    _add(database, run, [(_subject(each, names), str(each.status)) for each in outcomes], names.locate, now)


def add_withdrawn(database: Database, run: Run, subjects: Sequence[Subject], locate: Locate) -> None:
    """Within a transaction."""
    _add(database, run, [(subject, WITHDRAWN) for subject in subjects], locate, now_ms())


def _add(database: Database, run: Run, said: Sequence[tuple[Subject, str]], locate: Locate, now: int) -> None:
    occurred_at = rfc3339(now)
    database.change_many(
        "INSERT INTO events (run, occurred_at, body) VALUES (?, ?, ?)",
        [(run.id, now, orjson.dumps(_body(run, job, status, locate, occurred_at))) for job, status in said],
    )


def _subject(outcome: Outcome, names: PublicNames) -> Subject:
    request, receipt = outcome.request, outcome.receipt
    return Subject(
        offset=outcome.line.offset,
        job_id=request.job_id,
        tenant=request.tenant,
        document=request.document,
        idempotency_key=names.key_of(request),
        stored=_stored(request.object_key, receipt) if receipt else None,
        code=outcome.error.code if outcome.error else None,
        attempts=outcome.attempts,
    )


def _stored(object_key: str, receipt: Receipt) -> Stored:
    return Stored(
        object_key=object_key,
        sha256=receipt.sha256,
        size_bytes=receipt.size_bytes,
        page_count=receipt.page_count,
        made_from=receipt.made_from,
        reused=receipt.reused,
        replaces=receipt.replaces,
    )


def _body(run: Run, job: Subject, status: str, locate: Locate, occurred_at: str) -> dict[str, Any]:
    job_id, receipt = job.job_id and orjson.Fragment(job.job_id), None
    generation = f"~{run.generation}" if run.generation > 1 else ""
    if stored := job.stored:
        scheme, container, key = locate(stored.object_key)
        receipt = {
            "job_id": job_id,
            "target": {"scheme": scheme, "container": container, "key": key},
            "sha256": stored.sha256,
            "bytes_written": stored.size_bytes,
            "page_count": stored.page_count,
            "template_digest": stored.made_from and stored.made_from.template_digest,
            "idempotent_reuse": stored.reused,
            "replaces": stored.replaces,
            "committed_at": rfc3339(stored.committed_at_ms) if stored.committed_at_ms else occurred_at,
        }
    return {
        "event_id": f"{run.run_id}{generation}:{job.offset}:{job.idempotency_key}:{status}",
        "run_id": run.run_id,
        "source_offset": job.offset,
        "job_id": job_id,
        "tenant": job.tenant or None,
        "document": job.document or None,
        "idempotency_key": job.idempotency_key or None,
        "status": status,
        "receipt": receipt,
        "error_code": job.code,
        "error_message": job.code and job.code.meaning,
        "attempts": job.attempts,
        "occurred_at": occurred_at,
    }


def pages(
    database: Database, run: Run | None, through_number: int, *, replay: bool, size: int
) -> Iterator[list[Event]]:
    """In the order saved."""
    source = "events" if replay else "events INDEXED BY pending_events"
    where = ("1" if replay else "delivered_at IS NULL") + _of_run(run)
    count = after = 0
    while rows := database.rows(
        f"SELECT id, body FROM {source} WHERE {where} AND id > ? AND id <= ? ORDER BY id LIMIT ?",
        (after, through_number, size),
    ):
        yield [Event(number, ordinal, body) for ordinal, (number, body) in enumerate(rows, count + 1)]
        count, after = count + len(rows), rows[-1][0]


def set_delivered(database: Database, run: Run | None, through: Event) -> None:
    """For a drain that has delivered the pending events, in order, up to this one."""
    with database.transaction():
        database.change(
            f"""UPDATE events INDEXED BY pending_events SET delivered_at = ?
            WHERE delivered_at IS NULL AND id <= ? {_of_run(run)}""",
            (now_ms(), through.number),
        )


def last_number(database: Database) -> int:
    return int(database.value("SELECT coalesce(max(id), 0) FROM events"))


def count_pending(database: Database, through_number: int) -> int:
    select = "SELECT count(*) FROM events INDEXED BY pending_events WHERE delivered_at IS NULL AND id <= ?"
    return int(database.value(select, (through_number,)))


def backlog(database: Database, run: Run | None) -> Backlog:
    [row] = database.rows(
        f"""SELECT count(*) - count(delivered_at), count(delivered_at),
        min(CASE WHEN delivered_at IS NULL THEN occurred_at END) FROM events WHERE 1 {_of_run(run)}"""
    )
    return Backlog(*row)


def _of_run(run: Run | None) -> str:
    return f" AND run = {run.id:d}" if run else ""
