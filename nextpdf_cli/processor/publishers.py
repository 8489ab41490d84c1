"""Processes that publish a group's documents for the barrier, which then only decides and records.

They are not the ones that render, so a job that hangs or crashes holds up no document, and no renderer waits
for storage. They keep nothing between orders, so whatever one leaves undone, the parent can do.

Each order carries the barrier's lock on the target, as an open file. The kernel keeps that lock until its
last holder lets go. So if the parent dies, no resume, other run or withdrawal goes on while one of its
publishers could still write.
"""

import math
import select
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from nextpdf_cli.commit import Reopening, Store, commit_group
from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.records import Published, Upload
from nextpdf_cli.retry import RetryPolicy
from nextpdf_cli.workers.channel import MAX_DESCRIPTORS, Child, Signal
from nextpdf_cli.workers.held import Held

# The parent publishes this many itself, which costs less than starting a process would.
_OWN_DOCUMENTS = 100
# Two round trips to a bucket publish a share of this size.
_SHARE = 100
_MAX_DEATHS_IN_A_ROW = 3
_POLL_MS = 100
_GOODBYE_S = 1

Results = list[Published | JobError | Stop]


class Pending(NamedTuple):
    upload: Upload
    # Where the upload's bytes are, if they are not in it.
    held: Held | None

    def whole(self) -> Upload:
        return replace(self.upload, data=self.held.read()) if self.held else self.upload


class Publisher(Protocol):
    def order(self, share: Sequence[Pending], lock: int | None) -> None: ...

    def results(self, stopping: threading.Event) -> Results | None:
        """None once it has died, and so writes nothing more."""

    def close(self) -> None: ...


class Publishers:
    def __init__(self, store: Store, reopening: Reopening | None, retry: RetryPolicy, most: int) -> None:
        """Without `reopening`, this process publishes everything."""
        self._store, self._reopening, self._retry = store, reopening, retry
        self._most = most
        self._running: list[Publisher] = []
        self._documents = self._deaths = 0

    def publish(self, group: Sequence[Pending], lock: int | None, stopping: threading.Event) -> Results:
        """As `commit_group`."""
        self._documents += len(group)
        publishers = self._started(min(self._most, math.ceil(len(group) / _SHARE)))
        if not publishers:
            return self._publish_here(group, stopping)
        size = math.ceil(len(group) / len(publishers))
        shares = {each: group[at * size : (at + 1) * size] for at, each in enumerate(publishers)}
        for publisher, share in shares.items():
            publisher.order(share, lock)
        answers = [publisher.results(stopping) for publisher in publishers]
        results: Results = []
        for (publisher, share), answer in zip(shares.items(), answers, strict=True):
            self._deaths = self._deaths + 1 if answer is None else 0
            if answer is None or stopping.is_set():
                self._dismiss(publisher)
            if answer is None and stopping.is_set():
                answer = [Stop("interrupted while waiting for storage to answer")] * len(share)
            results += self._publish_here(share, stopping) if answer is None else answer
        return results

    def close(self) -> None:
        self._reopening = None
        for publisher in list(self._running):
            self._dismiss(publisher)

    def _started(self, count: int) -> list[Publisher]:
        if not self._reopening or self._documents <= _OWN_DOCUMENTS or self._deaths >= _MAX_DEATHS_IN_A_ROW:
            return []
        while len(self._running) < count:
            try:
                self._running.append(_Process(self._reopening, self._retry))
            except OSError:
                self._deaths += 1
                break
        return self._running[:count]

    def _dismiss(self, publisher: Publisher) -> None:
        # The barrier's thread may be here at the same time as the one that ends the run.
        self._running = [each for each in self._running if each is not publisher]
        publisher.close()

    def _publish_here(self, group: Sequence[Pending], stopping: threading.Event) -> Results:
        return commit_group(self._store, [each.whole() for each in group], self._retry, stopping)


class _Process(Child):
    def __init__(self, reopening: Reopening, retry: RetryPolicy) -> None:
        super().__init__("nextpdf_cli.processor.publisher")
        self.channel.send((reopening, retry))
        self._digests: list[str] = []
        self._is_busy = False

    def order(self, share: Sequence[Pending], lock: int | None) -> None:
        self._is_busy = True
        files: dict[int, int] = {}
        rows = []
        for upload, held in share:
            place = held and (files.setdefault(held.file.descriptor, len(files)), held.start, held.size_bytes)
            terms = upload.overwrite, upload.journaled, upload.replaces
            rows.append((upload.key, upload.sha256, *terms, place or upload.data))
        descriptors = [*files] if lock is None else [*files, lock]
        while len(descriptors) > MAX_DESCRIPTORS:
            self.channel.send(Signal.MEMORY_FILE, descriptors[:MAX_DESCRIPTORS])
            del descriptors[:MAX_DESCRIPTORS]
        self.channel.send(rows, descriptors)
        self._digests = [upload.sha256 for upload, _ in share]

    def results(self, stopping: threading.Event) -> Results | None:
        channel, is_told = self.channel, False
        while not channel.ended:
            # Anew each time, which raises if a run that was stopped has closed the channel meanwhile.
            (poll := select.poll()).register(channel.socket, select.POLLIN)
            if stopping.is_set() and not is_told:
                channel.send(Signal.STOP)
                is_told = True
            for unusual in channel.receive() if poll.poll(_POLL_MS) else ():
                self._is_busy = False
                return [
                    unusual.get(at) or Published(sha256=sha256, reused=False)
                    for at, sha256 in enumerate(self._digests)
                ]
        return None

    def close(self) -> None:
        if self._is_busy:
            # It hangs, or has died. The barrier's thread may still be in the middle of sending it an order.
            self.end()
            return
        if self.process.poll() is None:
            self.channel.send(Signal.RETIRING)
        self.end(_GOODBYE_S)
