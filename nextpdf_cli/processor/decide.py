"""Step 1 of a barrier: decide what becomes of each job, as a sequential run would. No side effects."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from nextpdf_cli.errors import Code, JobError, Stop
from nextpdf_cli.processor.history import History
from nextpdf_cli.processor.job import Job
from nextpdf_cli.records import Age, Document, MadeFrom, Outcome, Request, Status, Upload, record
from nextpdf_cli.state.journal import Entry
from nextpdf_cli.state.ledger import NewestReceipt

_WOULD_REPLACE = JobError(
    Code.COMMIT_CONFLICT, "a later job has committed this output, and an older one never replaces that"
)
_WOULD_FOLLOW = JobError(
    Code.COMMIT_CONFLICT,
    "a later job has committed this output, and an older one must not follow it now that it is gone",
)
_OTHER_REQUEST = "idempotency_key: was committed with a different request; give this one a new key"
_OTHER_OUTPUT = (
    "idempotency_key: was committed under another output, where its document would stay; "
    "withdraw that, and reissue this one again"
)


@record
class Write:
    job: Job
    upload: Upload
    # The journal's entry for these bytes, then those for earlier renderings of the same request.
    entries: tuple[Entry, ...]
    # In a reissue, the sha-256 of the job's last receipt.
    last_digest: str | None
    reissue: bool

    def explain(self, error: JobError) -> JobError:
        """The store advises `overwrite`, which a reissue does not follow."""
        if not self.reissue or error.code is not Code.COMMIT_CONFLICT:
            return error
        return JobError(
            error.code,
            f"{self.upload.key} already holds other bytes than this job's last receipt names, and a reissue "
            "replaces nothing else; move them away, and redrive",
        )


@record
class Twin:
    """The same request as a write earlier in the group: skipped if that commits, or failed as it is."""

    job: Job
    of_offset: int


Step = Outcome | Write | Twin


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    """What the state and the store say, under the barrier's lock."""

    run: int
    reissue: bool
    # By offset.
    ages: Mapping[int, Age]
    fingerprints: Mapping[bytes, bytes]
    history: History
    journal: Sequence[Entry]
    # By offset, for each job whose output a younger job has committed.
    younger: Mapping[int, NewestReceipt]
    # The sha-256 under a key, given also the offset of the job that needs to know.
    stored_at: Callable[[str, int], str | None]
    made_from: Callable[[Job], MadeFrom]
    give_up: Collection[int] = ()


@record
class _Claim:
    fingerprint: bytes
    offset: int


class _MustWait(Exception):
    """The job's outcome depends on that of an earlier one in this group."""


def fold(object_key: str) -> str:
    """Keys that some file system takes for one name fold to the same text."""
    if object_key.isascii():
        return object_key.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", object_key).casefold())


class Decider:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._by_offset: defaultdict[int, list[Entry]] = defaultdict(list)
        self._by_mark: defaultdict[bytes, list[Entry]] = defaultdict(list)
        self._by_object: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in facts.journal:
            self._by_object[entry.object_key].append(entry)
            self._by_mark[entry.mark].append(entry)
            if entry.run == facts.run:
                self._by_offset[entry.offset].append(entry)
        self._claimed_marks: dict[bytes, _Claim] = {}
        self._claimed_files: set[str] = set()
        self._claimed_folders: set[str] = set()

    def steps_for(self, jobs: Sequence[Job], failures_allowed: float) -> list[Step]:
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
        if job.line.offset in self._facts.history.withdrawn:
            return Outcome(job.line, request, Status.SKIPPED, withdrawn=True)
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
        entry = self._entry_for(job, job.result)
        if self._has_younger(job):
            return self._behind_younger(job, job.result, entry, known)
        if self._facts.reissue:
            return self._write(job, job.result, (entry, *known), replaces=self._own_digests(job))
        return self._write(job, job.result, (entry, *known), overwrite=request.overwrite)

    def _own_digests(self, job: Job) -> frozenset[str]:
        """What a reissue may replace: the job's last receipt, and what a run that died had published."""
        entries = self._by_object.get(job.request.object_key, ())
        digests = [entry.sha256 for entry in entries if self._is_outdated(entry, job)]
        last = self._facts.history.last_digests.get(job.line.offset)
        return frozenset([*digests, last] if last else digests)

    def _is_outdated(self, entry: Entry, job: Job) -> bool:
        """Whether this is a reissue, and the entry is an older run's rendering of the same job."""
        request, facts = job.request, self._facts
        if not facts.reissue or entry.run == facts.run or entry.age > facts.ages[job.line.offset]:
            return False
        two_keys = entry.explicit_key and request.explicit_key
        is_same_job = entry.mark == request.mark or (entry.content == request.content and not two_keys)
        return is_same_job and entry.object_key == request.object_key

    def _has_younger(self, job: Job) -> bool:
        offset = job.line.offset
        if offset in self._facts.younger:
            return True
        # A job that was published just before a crash has no receipt yet.
        entries = self._by_object.get(job.request.object_key, ())
        return bool(
            self._first_stored(job, [each for each in entries if each.age > self._facts.ages[offset]])
        )

    def _behind_younger(self, job: Job, document: Document, entry: Entry, known: Sequence[Entry]) -> Step:
        """A younger job has committed this output, and what it says must stay the last word."""
        request = job.request
        if stored := self._stored_at(request.object_key, job):
            return self._adopt(job, entry) if stored == entry.sha256 else self._give_way(job, _WOULD_REPLACE)
        # Two explicit keys that differ name two documents, which only pass through the same output.
        younger_mark = self._facts.younger[job.line.offset].explicit_mark
        if request.explicit_key and younger_mark not in (None, request.mark):
            return self._write(job, document, (entry, *known))
        return self._give_way(job, _WOULD_FOLLOW)

    def _give_way(self, job: Job, error: JobError) -> Outcome:
        # Jobs with this key or output wait until the outcome is saved, or after a crash they would change it.
        # No fingerprint equals an empty one, so none is taken for a twin: a younger one may yet win.
        self._claim(replace(job.request, fingerprint=b""), job.line.offset)
        return failure(job, error)

    def _entries_of(self, job: Job) -> tuple[Sequence[Entry], Sequence[Entry]]:
        """The journal's entries for this run and offset, and those of other jobs under the same key."""
        if not self._facts.journal:
            return (), ()
        own = self._by_offset[job.line.offset]
        under_key = self._by_mark[job.request.mark] if job.request.deduplicated else ()
        return own, [entry for entry in under_key if entry not in own and not self._is_outdated(entry, job)]

    def _deduplicate(self, job: Job, others: Sequence[Entry]) -> Step | None:
        request, history = job.request, self._facts.history
        if claim := self._claimed_marks.get(request.mark):
            # In a reissue, a job's name decides what it may replace, so twins need not fare alike.
            if claim.fingerprint == request.fingerprint and not self._facts.reissue:
                return Twin(job, claim.offset)
            raise _MustWait
        if job.line.offset in history.moved:
            return _mismatch(job, _OTHER_OUTPUT)
        committed = self._facts.fingerprints.get(request.mark)
        if committed and job.line.offset not in history.unmarked:
            if committed == request.fingerprint:
                return Outcome(job.line, request, Status.SKIPPED)
            return _mismatch(job)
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
            if self._stored_at(entry.object_key, job) == entry.sha256:
                return entry
        return None

    def _stored_at(self, object_key: str, job: Job) -> str | None:
        # An earlier write of this group may change the answer.
        if self._clashes(fold(object_key)):
            raise _MustWait
        return self._facts.stored_at(object_key, job.line.offset)

    def _adopt(self, job: Job, entry: Entry) -> Outcome:
        """Bytes that were published before a crash stand, whatever the job now renders or fails with."""
        if entry.mark in self._claimed_marks:
            raise _MustWait
        request = replace(
            job.request,
            idempotency_key=entry.idempotency_key,
            fingerprint=entry.fingerprint,
            content=job.request.content if entry.fingerprint == job.request.fingerprint else entry.content,
            mark=entry.mark,
            object_key=entry.object_key,
            deduplicated=entry.explicit_key or not job.request.overwrite,
        )
        self._claim(request, job.line.offset)
        receipt = entry.receipt(reused=True, last_digest=self._last_digest(job))
        return Outcome(job.line, request, Status.COMMITTED, max(1, job.attempts), receipt)

    def _last_digest(self, job: Job) -> str | None:
        return self._facts.history.last_digests.get(job.line.offset)

    def _entry_for(self, job: Job, document: Document) -> Entry:
        request, facts = job.request, self._facts
        return Entry(
            facts.run, facts.ages[job.line.offset], request.mark, request.object_key, request.idempotency_key,
            request.fingerprint, request.content, document.sha256, job.document_bytes, document.page_count,
            facts.made_from(job),
        )  # fmt: skip

    def _write(
        self,
        job: Job,
        document: Document,
        entries: tuple[Entry, ...],
        *,
        overwrite: bool = False,
        replaces: frozenset[str] = frozenset(),
    ) -> Write:
        self._claim(job.request, job.line.offset)
        upload = Upload(
            key=job.request.object_key,
            data=document.data,
            sha256=document.sha256,
            overwrite=overwrite,
            # A dead process's upload may land after the journal was asked.
            journaled=frozenset([entry.sha256 for entry in entries[1:]]),
            replaces=replaces,
        )
        return Write(job, upload, entries, self._last_digest(job), self._facts.reissue)

    def _claim(self, request: Request, offset: int) -> None:
        path = fold(request.object_key)
        if self._clashes(path):
            raise _MustWait
        self._claimed_marks[request.mark] = _Claim(request.fingerprint, offset)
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


def _mismatch(job: Job, detail: str = _OTHER_REQUEST) -> Outcome:
    return failure(job, JobError(Code.IDEMPOTENCY_MISMATCH, detail))
