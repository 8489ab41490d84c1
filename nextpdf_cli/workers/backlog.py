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
# against the first of them, so a line that is long, or that names a file to hash, is read alone.
_READ_BYTES = 256 << 10


class Order(NamedTuple):
    """A task to render, with its manifest if that has been parsed."""

    task: Task
    manifest: Manifest | None = None


class Backlog:
    """Answers in the order in which tasks were added."""

    def __init__(
        self, reader: Reader | None, files: Assets, render: Callable[[Sequence[Order]], list[Result]]
    ) -> None:
        self._reader = reader
        self._files = files
        self._render = render
        self._unread: deque[Task] = deque()
        self._read: deque[tuple[Task, Reading]] = deque()

    def __len__(self) -> int:
        return len(self._unread) + len(self._read)

    def add(self, tasks: Iterable[Task]) -> None:
        self._unread += tasks

    def clear(self) -> None:
        self._unread.clear()
        self._read.clear()

    def advance(self, most: int) -> list[Result]:
        """The results of up to `most` jobs that are rendered together, or of the jobs before those."""
        if not self._reader:
            tasks = take_to_read(self._unread)
            count = _company(tasks, most)
            self._unread.extendleft(reversed(tasks[count:]))
            return self._render([Order(task) for task in tasks[:count]])
        started = time.perf_counter()
        if not self._read:
            tasks = take_to_read(self._unread)
            self._read += zip(tasks, self._reader.read(tasks, self._files), strict=True)
        read_s, results = time.perf_counter() - started, []
        while self._read and not self._read[0][1].manifest:
            results.append(unrendered(*self._read.popleft()))
        results = results or self._render_next(self._reader, most)
        results[0].read_s = read_s
        return results

    def _render_next(self, reader: Reader, most: int) -> list[Result]:
        wanted = takewhile(lambda read: read[1].manifest, self._read)
        taken = [self._read.popleft() for _ in range(_company((task for task, _ in wanted), most))]
        results = self._render([Order(task, reading.manifest) for task, reading in taken])
        return [with_request(result, reader, *read) for result, read in zip(results, taken, strict=True)]


def _company(tasks: Iterable[Task], most: int) -> int:
    """How many of the first may be rendered together."""
    return len(list(takewhile(lambda task: not task.alone, islice(tasks, most)))) or 1


def take_to_read(tasks: deque[Task]) -> list[Task]:
    taken: list[Task] = []
    size_bytes = 0
    while tasks:
        line = tasks[0].line
        size_bytes += _READ_BYTES if b'"uri"' in line else len(line)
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
