"""Step 1 of a barrier: decide what becomes of each job, as a sequential run would. No side effects."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from nextpdf_cli.errors import Code, JobError, Stop
from nextpdf_cli.processor.job import Job
from nextpdf_cli.records import Document, Outcome, Request, Status, Upload
from nextpdf_cli.state.journal import Entry


@dataclass(frozen=True, slots=True)
class Write:
    job: Job
    upload: Upload
    # The journal's entry for these bytes, then those for earlier renderings of the same request.
    entries: tuple[Entry, ...]


@dataclass(frozen=True, slots=True)
class Twin:
    """The same request as a write earlier in the group: skipped if that commits, or failed as it is."""

    job: Job
    of_offset: int


Step = Outcome | Write | Twin


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    """What the state and the store say, under the barrier's lock."""

    run: int
    fingerprints: Mapping[bytes, bytes]
    journal: Sequence[Entry]
    # Given an entry, and the offset of the job that needs to know.
    is_stored: Callable[[Entry, int], bool]
    give_up: Collection[int] = ()
    # Offsets of redriven jobs whose object a later job has committed.
    superseded: Collection[int] = ()


class _MustWait(Exception):
    """The job's outcome depends on that of an earlier one in this group."""


def fold(object_key: str) -> str:
    """Keys that some file system takes for one name fold to the same text."""
    if object_key.isascii():
        return object_key.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", object_key).casefold())


class Planner:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._by_offset: defaultdict[int, list[Entry]] = defaultdict(list)
        self._by_mark: defaultdict[bytes, list[Entry]] = defaultdict(list)
        for entry in facts.journal:
            self._by_mark[entry.mark].append(entry)
            if entry.run == facts.run:
                self._by_offset[entry.offset].append(entry)
        self._claimed_marks: dict[bytes, tuple[bytes, int]] = {}
        self._claimed_files: set[str] = set()
        self._claimed_folders: set[str] = set()

    def plan(self, jobs: Sequence[Job], failures_allowed: float) -> list[Step]:
        """A step for each of as many jobs as can go together. Raises Stop only for the first job."""
        steps: list[Step] = []
        for job in jobs:
            try:
                steps.append(step := self._decide(job))
            except (_MustWait, Stop):
                if steps:
                    break
                raise
            failures_allowed -= isinstance(step, Outcome) and step.error is not None
            if failures_allowed < 0:
                break
        return steps

    def _decide(self, job: Job) -> Step:
        request = job.request
        own, others = self._entries_of(job)
        if stored := self._first_stored(job, own):
            return self._adopt(job, stored)
        if request.deduplicated and (step := self._deduplicate(job, others)):
            return step
        if isinstance(job.result, Stop):
            raise job.result
        if isinstance(job.result, JobError):
            return failure(job, job.result)
        if job.line.offset in self._facts.give_up:
            error = JobError(Code.COMMIT_REFUSED, "storage kept refusing the key, and the job was given up")
            return replace(failure(job, error), given_up=True)
        if job.result is None:
            raise Stop("Idempotency marks were pruned while this run relied on them.")
        known = [entry for entry in (*own, *others) if self._is_same_request(entry, job)]
        return self._write(job, job.result, known)

    def _entries_of(self, job: Job) -> tuple[Sequence[Entry], Sequence[Entry]]:
        """The journal's entries for this run and offset, and those of other jobs under the same key."""
        if not self._facts.journal:
            return (), ()
        own = self._by_offset[job.line.offset]
        under_key = self._by_mark[job.request.mark] if job.request.deduplicated else ()
        return own, [entry for entry in under_key if entry not in own]

    def _deduplicate(self, job: Job, others: Sequence[Entry]) -> Step | None:
        request = job.request
        if committed := self._facts.fingerprints.get(request.mark):
            if committed == request.fingerprint:
                return Outcome(job.line, request, Status.SKIPPED)
            return _mismatch(job)
        if claim := self._claimed_marks.get(request.mark):
            # In a redrive, equal requests may differ in what they are allowed to replace.
            if claim[0] == request.fingerprint and claim[1] not in self._facts.superseded:
                return Twin(job, claim[1])
            raise _MustWait
        if self._first_stored(job, [entry for entry in others if self._holds_key_against(entry, job)]):
            return _mismatch(job)
        stored = self._first_stored(job, [entry for entry in others if self._is_same_request(entry, job)])
        return self._adopt(job, stored) if stored else None

    def _holds_key_against(self, entry: Entry, job: Job) -> bool:
        # A later job got the key only because this one had failed. If it still does, that is its cause.
        later = entry.run == self._facts.run and entry.offset > job.line.offset
        fails_anyway = isinstance(job.result, JobError) or job.line.offset in self._facts.give_up
        return entry.fingerprint != job.request.fingerprint and not (later and fails_anyway)

    def _is_same_request(self, entry: Entry, job: Job) -> bool:
        counts = entry.run == self._facts.run or not job.request.overwrite
        return counts and entry.fingerprint == job.request.fingerprint

    def _first_stored(self, job: Job, entries: Sequence[Entry]) -> Entry | None:
        for entry in entries:
            # An earlier write of this group may change the answer.
            if self._clashes(fold(entry.object_key)):
                raise _MustWait
            if self._facts.is_stored(entry, job.line.offset):
                return entry
        return None

    def _adopt(self, job: Job, entry: Entry) -> Outcome:
        """Bytes that were published before a crash stand, whatever the job now renders or fails with."""
        if entry.mark in self._claimed_marks:
            raise _MustWait
        derived = entry.idempotency_key == entry.fingerprint.hex()
        request = replace(
            job.request,
            idempotency_key=entry.idempotency_key,
            fingerprint=entry.fingerprint,
            mark=entry.mark,
            object_key=entry.object_key,
            deduplicated=not (job.request.overwrite and derived),
        )
        self._claim(request, job.line.offset)
        return Outcome(job.line, request, Status.COMMITTED, max(1, job.attempts), entry.as_reuse())

    def _write(self, job: Job, document: Document, known: Sequence[Entry]) -> Write:
        request, offset = job.request, job.line.offset
        self._claim(request, offset)
        upload = Upload(
            key=request.object_key,
            data=document.data,
            sha256=document.sha256,
            overwrite=request.overwrite and offset not in self._facts.superseded,
            # A dead process's upload may land after the journal was asked.
            journaled=frozenset([entry.sha256 for entry in known]),
        )
        entry = Entry(
            self._facts.run, offset, request.mark, request.object_key, request.idempotency_key,
            request.fingerprint, document.sha256, len(document.data), document.page_count,
        )  # fmt: skip
        return Write(job, upload, (entry, *known))

    def _claim(self, request: Request, offset: int) -> None:
        path = fold(request.object_key)
        if self._clashes(path):
            raise _MustWait
        self._claimed_marks[request.mark] = (request.fingerprint, offset)
        self._claimed_files.add(path)
        while (path := path.rpartition("/")[0]) and path not in self._claimed_folders:
            self._claimed_folders.add(path)

    def _clashes(self, path: str) -> bool:
        """Whether the group already writes this name, one under it, or a file where it needs a folder."""
        if path in self._claimed_folders:
            return True
        while path and path not in self._claimed_folders:
            if path in self._claimed_files:
                return True
            path = path.rpartition("/")[0]
        return False


def failure(job: Job, error: JobError) -> Outcome:
    return Outcome(job.line, job.request, Status.DEAD_LETTERED, max(1, job.attempts), error=error)


def _mismatch(job: Job) -> Outcome:
    detail = "idempotency_key: was committed with a different request; give this one a new key"
    return failure(job, JobError(Code.IDEMPOTENCY_MISMATCH, detail))
