"""A worker's tasks, from their lines to their results."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.manifest import Manifest
from nextpdf_cli.records import Document
from nextpdf_cli.workers.protocol import Reader, Reading, Result, Task

# Lines are read a few at a time, which shares the cost of asking the state. The time and the memory count
# against the oldest job that waits, so a line that is long, or that names a file to hash, is read alone.
_READ_BYTES, _LONG_LINE_BYTES = 768 << 10, 256 << 10


class Order(NamedTuple):
    """A task to render, with its manifest if that has been parsed."""

    task: Task
    manifest: Manifest | None = None


class _Read(NamedTuple):
    task: Task
    # None if there is no reader.
    reading: Reading | None


class Backlog:
    """Answers in the order in which tasks were added."""

    def __init__(
        self, reader: Reader | None, files: Assets, render: Callable[[Sequence[Order]], list[Result]]
    ) -> None:
        self._reader = reader
        self._files = files
        self._render = render
        self._unread: deque[Task] = deque()
        self._read: deque[_Read] = deque()
        # What reading has taken since the last result.
        self._read_s = 0.0

    def __len__(self) -> int:
        return len(self._unread) + len(self._read)

    def add(self, tasks: Iterable[Task]) -> None:
        self._unread += tasks

    def clear(self) -> None:
        self._unread.clear()
        self._read.clear()

    def advance(self, most: int) -> list[Result]:
        """The results of the next jobs that need no rendering, or else of a batch of up to `most`."""
        started = time.perf_counter()
        # A batch that has only what the last one left over would be small, and so slow.
        if not self._read or (len(self._read) < most and self._unread and _is_light(self._unread[0])):
            tasks = take_to_read(self._unread)
            readings = self._reader.read(tasks, self._files) if self._reader else [None] * len(tasks)
            self._read += map(_Read, tasks, readings)
        self._read_s += time.perf_counter() - started
        results = []
        while self._read and (reading := self._read[0].reading) and not reading.manifest:
            results.append(unrendered(self._read.popleft().task, reading))
        if results := results or self._render_next(most):
            results[0].read_s, self._read_s = self._read_s, 0.0
        return results

    def _render_next(self, most: int) -> list[Result]:
        size = len(list(takewhile(_may_join_a_batch, islice(self._read, most)))) or 1
        batch = [self._read.popleft() for _ in range(size)]
        results = self._render([Order(task, read.manifest if read else None) for task, read in batch])
        for task, reading in reversed(batch[len(results) :]):
            # One of these is why the batch left off.
            self._read.appendleft(_Read(task._replace(alone=True), reading))
        for result, (task, reading) in zip(results, batch, strict=False):
            if self._reader and reading:
                with_request(result, self._reader, task, reading)
        return results


def _may_join_a_batch(read: _Read) -> bool:
    return not read.task.alone and (read.reading is None or read.reading.manifest is not None)


def _is_light(task: Task) -> bool:
    return len(task.line) < _LONG_LINE_BYTES and b'"uri"' not in task.line


def take_to_read(tasks: deque[Task]) -> list[Task]:
    taken: list[Task] = []
    size_bytes = 0
    while tasks:
        size_bytes += len(tasks[0].line) if _is_light(tasks[0]) else _READ_BYTES
        if taken and size_bytes > _READ_BYTES:
            break
        taken.append(tasks.popleft())
    return taken


def unrendered(task: Task, reading: Reading) -> Result:
    fault = reading.fault and plain_error(reading.fault)
    return Result(task.offset, fault, request=reading.request, uris=reading.uris)


def with_request(result: Result, reader: Reader, task: Task, reading: Reading) -> Result:
    result.request, result.uris = reading.request, reading.uris
    if reading.uris and isinstance(result.outcome, Document):
        result.request = reader.as_rendered(task, reading, result.outcome)
    return result


def plain_error(error: JobError | Stop) -> JobError | Stop:
    """A fresh error pickles plainly, and holds no traceback with the document's boxes in it."""
    return JobError(error.code, error.detail) if isinstance(error, JobError) else Stop(str(error))
