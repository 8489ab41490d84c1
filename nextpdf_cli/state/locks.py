"""Locks among the processes that share a state folder. Each is an `flock`, and dies with its holders."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

from nextpdf_cli.forks import not_for_forks

_POLL_S = 0.002


class LockBusy(Exception):
    """Another process holds the lock."""


def path_of(folder: Path, name: str) -> str:
    # A run id may be long, and two may differ only in case.
    kind, _, subject = name.partition(" ")
    file_name = f"{kind}-{hashlib.sha256(subject.encode()).hexdigest()[:32]}" if subject else kind
    return f"{folder}/locks/{file_name}"


def acquire(path: str, timeout_s: float | None = None) -> int:
    """Returns the open file, for `holding`. Raises LockBusy or OSError."""
    deadline = None if timeout_s is None else time.monotonic() + timeout_s
    while True:
        descriptor = _open(path)
        try:
            _wait_for(descriptor, deadline)
            # `prune` removes a run's file while it holds the lock.
            if os.fstat(descriptor).st_nlink:
                return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)


@contextlib.contextmanager
def holding(descriptor: int) -> Iterator[int]:
    """A child that is given the descriptor holds the lock too. After an error, it lasts until all let go."""
    try:
        # A fork must not keep the lock after we have died.
        not_for_forks.add(descriptor)
        yield descriptor
        unlock_descriptor(descriptor)
    finally:
        not_for_forks.discard(descriptor)
        os.close(descriptor)


def _open(path: str) -> int:
    flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        # A backup may have left the folder out.
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return os.open(path, flags, 0o600)


def _wait_for(descriptor: int, deadline: float | None) -> None:
    while not lock_descriptor(descriptor, blocking=False):
        if deadline is not None and time.monotonic() >= deadline:
            raise LockBusy
        time.sleep(_POLL_S)
