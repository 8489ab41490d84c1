"""Open dead letters. Only here is a job's line kept, and only until its dead letter closes."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from nextpdf_cli.records import Line, Outcome
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.runs import Run

_MAX_DETAIL_CHARS = 4000
_PAGE_BYTES = 4 << 20
_FROM = "FROM dead_letters JOIN runs ON runs.id = run"


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    run_id: str | None = None
    code: str | None = None
    tenant: str | None = None
    source_offset: int | None = None

    def where(self) -> tuple[str, list[object]]:
        given = {column: value for column, value in asdict(self).items() if value is not None}
        return "WHERE " + " AND ".join(["1", *(f"{column} = ?" for column in given)]), list(given.values())


@dataclass(frozen=True, slots=True)
class DeadLetter:
    run_id: str
    offset: int
    spool: str
    line_number: int
    job_id: str | int | None
    tenant: str
    idempotency_key: str
    attempts: int
    code: str
    detail: str
    failed_at_ms: int


def add(
    database: Database, run: Run, failed: Sequence[Outcome], positions: Mapping[int, int], now: int
) -> None:
    """Within a transaction."""
    database.change_many(
        "INSERT INTO dead_letters VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
        [
            (run.id, line.offset, run.target, positions[line.offset], request.job_id, request.tenant,
             request.object_key or None, request.idempotency_key, *_failure(outcome), now,
             os.fsencode(line.spool), line.number, line.overlong, bytes(line.text))
            for outcome in failed
            for line, request in [(outcome.line, outcome.request)]
        ],
    )  # fmt: skip


def fail_again(database: Database, run: Run, failed: Sequence[Outcome], now: int) -> None:
    """Within a transaction."""
    database.change_many(
        """UPDATE dead_letters SET attempts = attempts + ?, code = ?, detail = ?, failed_at = ?
        WHERE run = ? AND source_offset = ?""",
        [(*_failure(outcome), now, run.id, outcome.line.offset) for outcome in failed],
    )


def _failure(outcome: Outcome) -> tuple[int, str, str]:
    assert outcome.error
    detail = outcome.error.detail[:_MAX_DETAIL_CHARS].encode(errors="backslashreplace").decode()
    return outcome.attempts, str(outcome.error.code), detail


def close(database: Database, run: Run, offsets: Sequence[int]) -> None:
    """Within a transaction."""
    database.rows_among("DELETE FROM dead_letters WHERE run = ? AND source_offset IN", (run.id,), offsets)


def close_superseded(
    database: Database, run: Run, commits: Sequence[Outcome], positions: Mapping[int, int]
) -> int:
    """Within a transaction: a later commit of the same tenant, job id and output settles a dead letter."""
    if database.value("SELECT 1 FROM dead_letters WHERE target = ? LIMIT 1", (run.target,)):
        return database.change_many(
            """DELETE FROM dead_letters
            WHERE target = ? AND object = ? AND tenant = ? AND job_id = ? AND position < ?""",
            [
                (run.target, request.object_key, request.tenant, request.job_id, positions[line.offset])
                for line, request in ((outcome.line, outcome.request) for outcome in commits)
            ],
        )
    return 0


def discard(database: Database, selection: Selection) -> int:
    where, values = selection.where()
    with database.transaction():
        chosen = f"SELECT dead_letters.rowid {_FROM} {where}"
        count = database.change(f"DELETE FROM dead_letters WHERE rowid IN ({chosen})", values)
    database.flush()
    return count


def open_positions(database: Database, run: Run, offsets: Sequence[int]) -> dict[int, int]:
    select = "SELECT source_offset, position FROM dead_letters WHERE run = ? AND source_offset IN"
    return dict(database.rows_among(select, (run.id,), offsets))


def count_open(database: Database, run: Run) -> int:
    return int(database.value("SELECT count(*) FROM dead_letters WHERE run = ?", (run.id,)))


def counts_by_code(database: Database, selection: Selection) -> list[tuple[str, int]]:
    where, values = selection.where()
    return database.rows(f"SELECT code, count(*) AS n {_FROM} {where} GROUP BY code ORDER BY n DESC", values)


def commonest_details(database: Database, selection: Selection, limit: int) -> list[tuple[str, int]]:
    where, values = selection.where()
    select = f"SELECT detail, count(*) AS n {_FROM} {where} GROUP BY detail ORDER BY n DESC, detail LIMIT ?"
    return database.rows(select, [*values, limit])


def run_ids(database: Database, selection: Selection) -> list[str]:
    where, values = selection.where()
    rows = database.rows(f"SELECT run_id {_FROM} {where} GROUP BY run ORDER BY run", values)
    return [run_id for (run_id,) in rows]


def select(database: Database, selection: Selection) -> Iterator[DeadLetter]:
    where, values = selection.where()
    for run_id, offset, spool, number, job_id, *rest in database.stream(
        f"""SELECT run_id, source_offset, spool, line_number, job_id, tenant, idempotency_key, attempts, code,
        detail, failed_at {_FROM} {where} ORDER BY run, source_offset""",
        values,
    ):
        yield DeadLetter(run_id, offset, os.fsdecode(spool), number, job_id and json.loads(job_id), *rest)


def lines(database: Database, selection: Selection) -> Iterator[list[Line]]:
    """In pages, so that dead letters may close meanwhile and long lines do not pile up."""
    for run_id in run_ids(database, selection):
        where, values = replace(selection, run_id=run_id).where()
        after = 0
        while sizes := database.rows(
            f"SELECT source_offset, length(line) {_FROM} {where} AND source_offset > ? ORDER BY 1 LIMIT 200",
            [*values, after],
        ):
            count = max(1, min(len(sizes), _PAGE_BYTES // max(size for _, size in sizes)))
            through = sizes[count - 1][0]
            rows = database.rows(
                f"""SELECT source_offset, line, spool, line_number, overlong {_FROM} {where}
                AND source_offset > ? AND source_offset <= ? ORDER BY 1""",
                [*values, after, through],
            )
            yield [
                Line(offset, text, os.fsdecode(spool), number, overlong=bool(overlong))
                for offset, text, spool, number, overlong in rows
            ]
            after = through
