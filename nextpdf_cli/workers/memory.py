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
    """What the limit leaves a new process for its jobs. Each job may leave some of it taken.

    Libraries report a lack of memory as all kinds of error, such as a damaged picture. So once the room has
    been tight, only a new process can tell whether a job's failure is its own.
    """

    def __init__(self) -> None:
        most_bytes, _ = resource.getrlimit(resource.RLIMIT_DATA)
        self._tight_above_bytes = math.inf
        if most_bytes != resource.RLIM_INFINITY:
            self._tight_above_bytes = _status_bytes("VmSize") + (most_bytes - _status_bytes("VmData")) / 2

    def has_been_tight(self) -> bool:
        return _status_bytes("VmPeak") > self._tight_above_bytes


def _status_bytes(name: str) -> int:
    """0 where the system does not say."""
    status = Path("/proc/self/status").read_bytes() if sys.platform == "linux" else b""
    found = re.search(name.encode() + rb":\s*(\d+) kB", status)
    return int(found[1]) << 10 if found else 0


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
