"""Jobs go in and come out in source order. Meanwhile they are rendered, and retried, in any order."""

import contextlib
import heapq
import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator

from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.processor.job import Job
from nextpdf_cli.render.finish import check_settings
from nextpdf_cli.settings import Settings
from nextpdf_cli.workers.files import FileSource, WorkerFiles
from nextpdf_cli.workers.protocol import Result, Task, Workers

_log = logging.getLogger(__name__)
_MAX_BYTES = 128 << 20


class Window:
    def __init__(self, workers: Workers, settings: Settings) -> None:
        self.workers = workers
        self.retries = 0
        # What the workers have spent on reading lines.
        self.read_s = 0.0
        self._size = settings.window_size
        self._retry = settings.retry
        self._jobs: deque[Job] = deque()
        self._rendering: dict[int, Job] = {}
        self._backing_off: list[tuple[float, int]] = []
        self._held_bytes = 0
        # A document's size is not known until it arrives, so the window opens as small ones come back.
        self._least_busy = max(1, settings.worker_count)
        self._expected_bytes = _MAX_BYTES // (4 * self._least_busy)

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def room(self) -> int:
        """How many more jobs may be added."""
        busy = len(self._rendering)
        by_bytes = (_MAX_BYTES - self._held_bytes) // self._expected_bytes - busy
        if self._held_bytes < _MAX_BYTES:
            by_bytes = max(by_bytes, self._least_busy - busy)
        return max(0, min(self._size - len(self._jobs), by_bytes))

    def add(self, job: Job, *, render: bool) -> None:
        self._jobs.append(job)
        self._held_bytes += len(job.line.text)
        if render:
            job.rendering = True
            self._rendering[job.line.offset] = job
            self._submit(job)
        elif not self._rendering:
            self._expected_bytes = max(len(job.line.text), self._expected_bytes // 2)

    def take(self) -> Job | None:
        """The oldest job, if it is ready."""
        if not self._jobs or self._jobs[0].rendering:
            return None
        job = self._jobs.popleft()
        self._held_bytes -= job.size_bytes
        return job

    def work(self, timeout_s: float) -> None:
        """Let rendering go on until something finishes, the workers are woken or the time is up."""
        now = time.monotonic()
        while self._backing_off and self._backing_off[0][0] <= now:
            self.retries += 1
            self._submit(self._rendering[heapq.heappop(self._backing_off)[1]])
        if self._backing_off:
            timeout_s = min(timeout_s, self._backing_off[0][0] - now)
        for result in self.workers.collect(timeout_s):
            self._receive(result)
        if self.workers.unanswered != len(self._rendering) - len(self._backing_off):
            raise Stop("The workers lost the result of a job.")

    def render_in_order(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """For a caller that has nothing else to do meanwhile."""
        for job in jobs:
            while not self.room:
                yield from self._finished()
            self.add(job, render=job.result is None)
        while self._jobs:
            yield from self._finished()

    def _finished(self) -> Iterator[Job]:
        if self._jobs[0].rendering:
            self.work(1)
        while job := self.take():
            if isinstance(job.result, Stop):
                raise job.result
            yield job

    def _submit(self, job: Job) -> None:
        job.attempts += 1
        self.workers.submit(Task(job.line.offset, job.line.text, alone=job.attempts > 1))

    def _receive(self, result: Result) -> None:
        job, outcome = self._rendering.get(result.offset), result.outcome
        if job is None or (self._backing_off and any(at == result.offset for _, at in self._backing_off)):
            raise Stop(f"The workers gave a result that was not asked for, at offset {result.offset}.")
        if isinstance(outcome, JobError) and outcome.code.retried and job.attempts < self._retry.max_attempts:
            _log.debug("offset %d failed attempt %d: %s", result.offset, job.attempts, outcome.code)
            due = time.monotonic() + self._retry.delay_s(job.attempts)
            heapq.heappush(self._backing_off, (due, result.offset))
            return
        del self._rendering[result.offset]
        job.result, job.files, job.rendering = outcome, result.files, False
        if result.request:
            job.request, job.uris, job.held = result.request, result.uris, result.held
            self.read_s += result.read_s
        document_bytes = job.document_bytes
        self._held_bytes += document_bytes
        self._expected_bytes = max(len(job.line.text) + document_bytes, self._expected_bytes * 3 // 4)


@contextlib.contextmanager
def open_window(settings: Settings, files: FileSource) -> Iterator[Window]:
    """Refuses wrong settings at once. Workers start with the first job that needs one."""
    check_settings(settings.rendering, WorkerFiles(settings.templates, files))
    with contextlib.closing(_open_workers(settings, files)) as workers:
        yield Window(workers, settings)


def _open_workers(settings: Settings, files: FileSource) -> Workers:
    memory_bytes = settings.job_memory_mb << 20
    if settings.cluster:
        from nextpdf_cli.workers.cluster import Cluster

        return Cluster(
            settings.rendering,
            files,
            address=settings.cluster,
            timeout_s=settings.job_timeout,
            allow_plain=settings.cluster_insecure,
            memory_bytes=memory_bytes,
            gateways=settings.worker_count,
        )
    if count := settings.worker_count:
        from nextpdf_cli.workers.pool import Pool

        return Pool(
            settings.rendering,
            files,
            workers=count,
            timeout_s=settings.job_timeout,
            memory_bytes=memory_bytes,
        )
    from nextpdf_cli.workers.inline import Inline

    return Inline(settings.rendering, files)
