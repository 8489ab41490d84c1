"""The loop that moves jobs from the feed through the window, into groups, and to the barrier."""

import contextlib
import time
from collections.abc import Callable, Iterator

from nextpdf_cli.errors import Stop
from nextpdf_cli.processor.barrier import Barrier
from nextpdf_cli.processor.committer import Committer
from nextpdf_cli.processor.feed import Feed
from nextpdf_cli.processor.job import MAX_GROUP_BYTES, UNREAD, Job
from nextpdf_cli.processor.requests import RequestReader
from nextpdf_cli.processor.summary import Summary
from nextpdf_cli.processor.window import Window
from nextpdf_cli.records import Line

_MAX_GROUP_AGE_S = 1.0
# With nothing else on its way, a group has no reason to wait the whole second.
_IDLE_GROUP_AGE_S = 0.25
_TICK_S = 0.1


class Pipeline:
    def __init__(
        self,
        window: Window,
        requests: RequestReader,
        barrier: Barrier,
        summary: Summary,
        tick: Callable[[], None],
    ) -> None:
        self._window = window
        self._requests = requests
        self._barrier = barrier
        self._summary = summary
        self._tick = tick
        self._most_worked = summary.settings.group_size
        self._most_jobs = summary.settings.group_size_with_skipped
        self._group: list[Job] = []
        # Its jobs that were rendered or have failed, and the bytes of all.
        self._group_worked = self._group_bytes = 0
        self._group_began_s = 0.0
        self._workers_stop: Stop | None = None

    def process(self, batches: Iterator[list[Line]]) -> None:
        """Return when every line has its outcome saved. Otherwise save what can be saved, and raise."""
        wake = self._window.workers.wake
        with (
            contextlib.closing(Committer(self._barrier, self._summary, wake)) as committer,
            contextlib.closing(Feed(batches, wake)) as feed,
        ):
            while not committer.error:
                admitted = self._admit(feed)
                gathered = self._gather()
                nothing_to_come = bool(self._workers_stop) or (feed.ended and not self._window)
                if not committer.busy:
                    if self._group and (nothing_to_come or self._group_is_due()):
                        committer.submit(self._group)
                        self._group, self._group_worked, self._group_bytes = [], 0, 0
                        continue
                    if nothing_to_come:
                        break
                self._tick()
                self._work(0 if admitted or gathered else _TICK_S)
        if error := committer.error or self._workers_stop or feed.error:
            raise error

    def _admit(self, feed: Feed) -> bool:
        if self._workers_stop or not (lines := feed.take(self._window.room)):
            return False
        for line in lines:
            job = self._requests.read(line) if line.overlong else Job(line, UNREAD)
            self._window.add(job, render=not line.overlong)
        self._summary.source_read += len(lines)
        return True

    def _gather(self) -> bool:
        before = len(self._group)
        while not self._group_is_full() and (job := self._window.take()):
            if job.request is UNREAD:
                job = self._read_here(job)
            self._group.append(job)
            self._group_worked += job.result is not None
            self._group_bytes += job.size_bytes
        if self._group and not before:
            self._group_began_s = time.monotonic()
        return len(self._group) > before

    def _read_here(self, failed: Job) -> Job:
        """A job that has hung or killed its worker. A fault of the line itself is the better cause."""
        job = self._requests.read(failed.line)
        if job.result is None:
            job.result, job.attempts = failed.result, failed.attempts
        return job

    def _group_is_full(self) -> bool:
        return (
            self._group_worked >= self._most_worked
            or len(self._group) >= self._most_jobs
            or self._group_bytes >= MAX_GROUP_BYTES
        )

    def _group_is_due(self) -> bool:
        longest_s = _MAX_GROUP_AGE_S if self._window else _IDLE_GROUP_AGE_S
        return self._group_is_full() or time.monotonic() - self._group_began_s >= longest_s

    def _work(self, timeout_s: float) -> None:
        if self._workers_stop:
            time.sleep(min(timeout_s, 0.01))
            return
        try:
            self._window.work(timeout_s)
        except Stop as stop:
            self._workers_stop = stop
        self._summary.handoffs = self._window.workers.handoffs
        self._summary.retries = self._window.retries
        self._summary.timings_s["parse"] = self._window.read_s
