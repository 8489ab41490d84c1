"""Events: saved with the outcomes that they announce, and kept until they are delivered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from nextpdf_cli.records import Event, Outcome
from nextpdf_cli.state.clock import now_ms, rfc3339
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.runs import Run

# From a key under the target to the scheme, container and key of a receipt.
Locate = Callable[[str], tuple[str, str, str]]


@dataclass(frozen=True, slots=True)
class Backlog:
    pending: int
    delivered: int
    oldest_pending_at_ms: int | None


def add(
    database: Database,
    run: Run,
    outcomes: Sequence[Outcome],
    locate: Locate,
    now: int,
) -> None:
    """Within a transaction."""
    occurred_at = rfc3339(now)
    database.change_many(
        "INSERT INTO events (run, occurred_at, body) VALUES (?, ?, ?)",
        [(run.id, now, orjson.dumps(_body(run.run_id, each, locate, occurred_at))) for each in outcomes],
    )


def _body(run_id: str, outcome: Outcome, locate: Locate, occurred_at: str) -> dict[str, Any]:
    request, error, offset = outcome.request, outcome.error, outcome.line.offset
    job_id = request.job_id and orjson.Fragment(request.job_id)
    receipt = None
    if outcome.receipt:
        scheme, container, key = locate(request.object_key)
        receipt = {
            "job_id": job_id,
            "target": {"scheme": scheme, "container": container, "key": key},
            "sha256": outcome.receipt.sha256,
            "bytes_written": outcome.receipt.size_bytes,
            "page_count": outcome.receipt.page_count,
            "idempotent_reuse": outcome.receipt.reused,
            "committed_at": occurred_at,
        }
    return {
        "event_id": f"{run_id}:{offset}:{request.idempotency_key}:{outcome.status!s}",
        "run_id": run_id,
        "source_offset": offset,
        "job_id": job_id,
        "idempotency_key": request.idempotency_key,
        "status": outcome.status,
        "receipt": receipt,
        "error_code": error and error.code,
        "error_message": error and error.code.meaning,
        "attempts": outcome.attempts,
        "occurred_at": occurred_at,
    }


def pages(database: Database, run: Run | None, *, replay: bool, size: int) -> Iterator[list[Event]]:
    """The events that exist now, in the order saved."""
    source = "events" if replay else "events INDEXED BY pending_events"
    where = ("1" if replay else "delivered_at IS NULL") + _of_run(run)
    after, last = 0, database.value("SELECT max(id) FROM events")
    while rows := database.rows(
        f"SELECT id, body FROM {source} WHERE {where} AND id > ? AND id <= ? ORDER BY id LIMIT ?",
        (after, last, size),
    ):
        yield [Event(*row) for row in rows]
        after = rows[-1][0]


def mark_delivered(database: Database, events: Sequence[Event]) -> None:
    with database.transaction():
        database.rows_among(
            "UPDATE events SET delivered_at = ? WHERE delivered_at IS NULL AND id IN",
            (now_ms(),),
            [event.number for event in events],
        )


def backlog(database: Database, run: Run | None) -> Backlog:
    [row] = database.rows(
        f"""SELECT count(*) - count(delivered_at), count(delivered_at),
        min(CASE WHEN delivered_at IS NULL THEN occurred_at END) FROM events WHERE 1 {_of_run(run)}"""
    )
    return Backlog(*row)


def _of_run(run: Run | None) -> str:
    return f" AND run = {run.id:d}" if run else ""
