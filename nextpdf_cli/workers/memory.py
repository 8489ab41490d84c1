"""A rendering process's own memory."""

import ctypes
import gc
import math
import os
import re
import resource
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from nextpdf_cli.errors import LACK_OF_MEMORY

_RETIRE_ABOVE_BYTES = 512 << 20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_FREE_BYTES = 32 << 20
# Counting objects takes up to a millisecond.
_COUNTING_EVERY_S = 0.5
_GARBAGE_GROWTH = 1.4
Value = TypeVar("Value")


class Garbage:
    """What caches drop has cycles. Python would leave it for minutes, and then hold up a job for it."""

    def __init__(self) -> None:
        self._kept = sys.getallocatedblocks()
        self._counted_at_s = time.monotonic()

    def is_due(self) -> bool:
        if (now := time.monotonic()) < self._counted_at_s + _COUNTING_EVERY_S:
            return False
        self._counted_at_s = now
        return sys.getallocatedblocks() > _GARBAGE_GROWTH * self._kept

    def collect(self) -> None:
        gc.collect()
        self._kept = sys.getallocatedblocks()


class Room:
    """What the limit leaves a new process for its jobs. Each job may leave some of it taken."""

    def __init__(self) -> None:
        most_bytes, _ = resource.getrlimit(resource.RLIMIT_DATA)
        unlimited = most_bytes == resource.RLIM_INFINITY
        self._tight_above_bytes = math.inf if unlimited else (_peak_data_bytes() + most_bytes) / 2

    def has_been_tight(self) -> bool:
        return _peak_data_bytes() > self._tight_above_bytes

    def may_explain(self, failure: str) -> bool:
        """Libraries report a lack of memory as all kinds of error, such as a damaged picture."""
        return failure.endswith(LACK_OF_MEMORY) or self.has_been_tight()


def _peak_data_bytes() -> int:
    """Linux keeps no peak of the data that it limits. So this adds what was once resident, and is no more."""
    status = Path("/proc/self/status").read_bytes() if sys.platform == "linux" else b""
    kilobytes = {name: int(size) for name, size in re.findall(rb"Vm(\w+):\s*(\d+) kB", status)}
    freed = max(0, kilobytes.get(b"HWM", 0) - kilobytes.get(b"RSS", 0))
    return (kilobytes.get(b"Data", 0) + freed) << 10


def limit(memory_bytes: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    unlimited = soft == resource.RLIM_INFINITY
    if sys.platform == "linux" and memory_bytes and (unlimited or memory_bytes < soft):
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, hard))


def keep_what_is_freed() -> None:
    """glibc would hand a picture's buffers back to the kernel, and fault them in again for the next job."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_TRIM_THRESHOLD, _KEPT_FREE_BYTES)
        set_option(_M_MMAP_THRESHOLD, _KEPT_FREE_BYTES // 4)


def has_grown_too_large() -> bool:
    return resident_bytes() > _RETIRE_ABOVE_BYTES


def resident_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux ru_maxrss starts at the parent's size, which would retire every worker of a large one.
    return int(os.pread(_sizes_file(), 128, 0).split()[1]) * resource.getpagesize()


@cache
def _sizes_file() -> int:
    return os.open("/proc/self/statm", os.O_RDONLY)


def with_room_for_calls(work: Callable[[], Value]) -> Value:
    """CPython keeps its frames in pieces of 16 KB, and maps a new one whenever a call passes the end of the
    last. Layout may do that a hundred times a page. A huge frame gets a piece that has as much to spare."""
    return work()


# The huge frame: 256 KB, which are never touched.
with_room_for_calls.__code__ = with_room_for_calls.__code__.replace(co_stacksize=1 << 15)
