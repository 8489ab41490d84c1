"""Reading ahead in a thread, so that a slow stdin holds up neither results nor checkpoints."""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator

from nextpdf_cli.records import Line

_MAX_TAKE_BYTES = 8 << 20


class Feed:
    def __init__(self, batches: Iterator[list[Line]], wake: Callable[[], None]) -> None:
        self.ended = False
        # Why the input ended, if it did not end well.
        self.error: Exception | None = None
        self._lines: deque[Line] = deque()
        self._ahead: queue.Queue[list[Line] | Exception | None] = queue.Queue(maxsize=1)
        self._closed = False
        threading.Thread(target=self._read, args=(batches, wake), name="feed", daemon=True).start()

    def take(self, most: int) -> list[Line]:
        """Up to `most` of the lines that have arrived."""
        taken: list[Line] = []
        size_bytes = 0
        while len(taken) < most and size_bytes < _MAX_TAKE_BYTES and (self._lines or self._refill()):
            taken.append(self._lines.popleft())
            size_bytes += len(taken[-1].text)
        return taken

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(queue.Empty):
            self._ahead.get_nowait()

    def _refill(self) -> bool:
        if self._ahead.empty():
            return False
        arrival = self._ahead.get()
        if isinstance(arrival, list):
            self._lines.extend(arrival)
        else:
            self.ended, self.error = True, arrival
        return not self.ended

    def _read(self, batches: Iterator[list[Line]], wake: Callable[[], None]) -> None:
        ending = None
        try:
            for batch in filter(None, batches):
                self._ahead.put(batch)
                wake()
                if self._closed:
                    return
        except Exception as error:
            ending = error
        self._ahead.put(ending)
        wake()
