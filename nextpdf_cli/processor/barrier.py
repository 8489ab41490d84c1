"""The barrier: the only place where a job's document is published and its outcome saved."""

import functools
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from nextpdf_cli.commit import Store, commit_group, digests_of
from nextpdf_cli.errors import Code, JobError, Stop, StorageStop
from nextpdf_cli.processor.job import Job
from nextpdf_cli.processor.plan import Facts, Planner, Step, Twin, Write, failure
from nextpdf_cli.records import Outcome, Published, Receipt, Status, Waypoint
from nextpdf_cli.retry import RetryPolicy
from nextpdf_cli.state import dead_letters, journal, ledger, marks
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.journal import Entry
from nextpdf_cli.state.runs import Run

_HASTY = RetryPolicy(base_ms=1, max_ms=1)
_SUPERSEDED = JobError(
    Code.COMMIT_CONFLICT, "a later job has committed this output, and a redrive never replaces that"
)


@dataclass(frozen=True, slots=True)
class Crossing:
    """The outcomes saved, for the first of the jobs given. The rest must cross again, unless it is `stop`."""

    outcomes: Sequence[Outcome]
    jobs_done: int
    stop: Stop | None = None
    publish_s: float = 0


def target_lock(run: Run) -> str:
    return f"target {run.target}"


@dataclass(frozen=True, kw_only=True)
class Barrier:
    database: Database
    run: Run
    ledger: ledger.Ledger
    store: Store
    retry: RetryPolicy
    stopping: threading.Event
    give_up: Collection[int] = ()
    redriving: bool = False

    def cross(self, jobs: Sequence[Job], failures_allowed: float) -> Crossing:
        with self.database.lock(target_lock(self.run)):
            positions: Mapping[int, int] = {}
            if self.redriving:
                jobs, positions = self._still_open(jobs)
                if not jobs:
                    return Crossing((), jobs_done=1)
            facts = self._facts(jobs, positions)
            steps = Planner(facts).plan(jobs, failures_allowed)
            writes = [step for step in steps if isinstance(step, Write)]
            # 1. Journal what is about to be published.
            if writes:
                last = jobs[len(steps) - 1].line
                reached = None if self.redriving else Waypoint(last.offset, last.input_hash)
                entries = [write.entries[0] for write in writes if write.entries[0] not in write.entries[1:]]
                journal.add(self.database, self.run, entries, reached)
            # 2. Publish it, durably.
            started = time.perf_counter()
            results = self._publish(steps, writes)
            publish_s = time.perf_counter() - started
            # 3. Save the outcomes of the finished prefix, with the checkpoint.
            outcomes, stop = _settle(steps, results, failures_allowed, facts.superseded)
            if outcomes and self.redriving:
                self.ledger.save_redriven(outcomes, positions)
            elif outcomes:
                self.ledger.save(outcomes)
        return Crossing(outcomes, len(outcomes), stop, publish_s)

    def _still_open(self, jobs: Sequence[Job]) -> tuple[Sequence[Job], Mapping[int, int]]:
        """The jobs before the first whose dead letter another run, or a discard, has closed meanwhile."""
        positions = dead_letters.open_positions(self.database, self.run, [job.line.offset for job in jobs])
        closed = (index for index, job in enumerate(jobs) if job.line.offset not in positions)
        return jobs[: next(closed, len(jobs))], positions

    def _facts(self, jobs: Sequence[Job], positions: Mapping[int, int]) -> Facts:
        wanted = [job.request.mark for job in jobs if job.request.deduplicated]
        replacing = [job for job in jobs if job.request.overwrite] if self.redriving else []
        object_keys = [job.request.object_key for job in replacing]
        entries = journal.entries_about(
            self.database,
            self.run,
            offsets=[job.line.offset for job in jobs],
            marks=wanted,
            object_keys=object_keys,
        )
        receipts = ledger.newest_receipts(self.database, self.run, object_keys)
        stored = functools.partial(self._is_stored, self._ask_at_once(entries))

        def is_superseded(job: Job) -> bool:
            key, offset = job.request.object_key, job.line.offset
            if key in receipts and receipts[key][1] > positions[offset]:
                return True
            # A job that was published just before a crash has no receipt yet.
            others = (each for each in entries if (each.run, each.offset) != (self.run.id, offset))
            return any(each.object_key == key and stored(each, offset) for each in others)

        return Facts(
            run=self.run.id,
            fingerprints=marks.fingerprints(self.database, wanted),
            journal=entries,
            is_stored=stored,
            give_up=self.give_up,
            superseded={job.line.offset for job in replacing if is_superseded(job)},
        )

    def _publish(self, steps: Sequence[Step], writes: Sequence[Write]) -> list[Published | JobError | Stop]:
        # The process that published these may have died before it synced them.
        if adopted := [step for step in steps if isinstance(step, Outcome) and step.receipt]:
            try:
                self.store.sync([outcome.request.object_key for outcome in adopted])
            except Stop as stop:
                raise StorageStop(adopted[0].line.offset, stop) from None
        return commit_group(self.store, [write.upload for write in writes], self.retry, self.stopping)

    def _ask_at_once(self, entries: Sequence[Entry]) -> dict[str, str | None]:
        """Saves a round trip for each entry. If it fails, asking one by one finds the job to name."""
        keys = list(dict.fromkeys(entry.object_key for entry in entries))
        try:
            digests = digests_of(self.store, keys, retry=_HASTY, stopping=self.stopping)
        except Stop:
            return {}
        return dict(zip(keys, digests, strict=True))

    def _is_stored(self, digests: dict[str, str | None], entry: Entry, offset: int) -> bool:
        """Whether the store holds an entry's bytes, asked for the job at `offset`."""
        key = entry.object_key
        if key not in digests:
            try:
                [digests[key]] = digests_of(self.store, [key], retry=self.retry, stopping=self.stopping)
            except Stop as stop:
                if offset in self.give_up:
                    return False
                raise StorageStop(offset, stop) from None
        return digests[key] == entry.sha256


def _settle(
    steps: Sequence[Step],
    results: Sequence[Published | JobError | Stop],
    failures_allowed: float,
    superseded: Collection[int],
) -> tuple[list[Outcome], Stop | None]:
    """Outcomes up to the first that is unknown, or to the limit of failures if nothing later was written."""
    outcomes: dict[int, Outcome] = {}
    pending = iter(results)
    unannounced = sum(isinstance(result, Published) and not result.reused for result in results)
    for step in steps:
        if isinstance(step, Outcome):
            outcome = step
        elif isinstance(step, Twin):
            job, error = step.job, outcomes[step.of_offset].error
            outcome = failure(job, error) if error else Outcome(job.line, job.request, Status.SKIPPED)
        elif isinstance(result := next(pending), Stop):
            return list(outcomes.values()), StorageStop(step.job.line.offset, result)
        elif isinstance(result, JobError):
            replaces_later = result.code is Code.COMMIT_CONFLICT and step.job.line.offset in superseded
            outcome = failure(step.job, _SUPERSEDED if replaces_later else result)
        else:
            unannounced -= not result.reused
            outcome = _commit(step, result)
        outcomes[outcome.line.offset] = outcome
        failures_allowed -= outcome.error is not None
        if failures_allowed < 0 and not unannounced:
            break
    return list(outcomes.values()), None


def _commit(write: Write, published: Published) -> Outcome:
    job = write.job
    entry = next(entry for entry in write.entries if entry.sha256 == published.sha256)
    receipt = Receipt(entry.sha256, entry.size_bytes, entry.page_count, published.reused)
    return Outcome(job.line, job.request, Status.COMMITTED, job.attempts, receipt)
