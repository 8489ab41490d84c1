"""One worker process that renders for a caller who waits: a preview, or a program that uses the API.

It reads the files as they are at each document. Being a process of its own, it can be stopped at a time
limit, and its libraries' settings and crashes stay out of the caller's.
"""

import contextlib
import logging
import os
import queue
import subprocess
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection

from nextpdf_cli.errors import Code, CommandError, JobError, Stop
from nextpdf_cli.records import Document
from nextpdf_cli.render.explanation import Explanation, Refusal, Remark
from nextpdf_cli.settings import Settings
from nextpdf_cli.workers.channel import how_it_ended, spawn

_log = logging.getLogger(__name__)
_START_TIMEOUT_S = 120


@dataclass(frozen=True, slots=True)
class Reply:
    # A document's own faults are in the explanation. An error would hit every document.
    outcome: Explanation | CommandError
    # The files that it asked for, whether they are there or not.
    paths: tuple[str, ...] = ()
    # The worker has grown too large, and ends.
    is_last: bool = False
    # From now on, the worker may die for the memory that earlier documents left taken.
    is_cramped: bool = False
    # This document may have been refused for that.
    is_in_doubt: bool = False


class SoloWorker:
    """For one thread at a time. The process starts when it is first needed, and again after it has died."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._connection: Connection | None = None
        self._is_cramped = False
        # Those of the last document.
        self.paths: tuple[str, ...] = ()

    def render(self, line: bytes) -> Document:
        explanation = self.attempt(line, explain=False)
        if explanation.refusals:
            raise explanation.refusals[0].as_error()
        assert explanation.document
        return explanation.document

    def attempt(self, line: bytes, *, explain: bool) -> Explanation:
        """Without `explain`, it has only the document or the first refusal."""
        try:
            reply = self._ask_until_sure(line, explain)
        except JobError as error:
            self.close()
            return Explanation(document=None, refusals=[Refusal(error.code, Remark(error.detail))])
        except BaseException:
            # Its answer would be taken for that of the next document.
            self.close()
            raise
        self.paths = reply.paths
        _log.debug("the worker has answered, and asked for %d files", len(reply.paths))
        if reply.is_last:
            self.close()
        if isinstance(reply.outcome, CommandError):
            raise reply.outcome
        return reply.outcome

    def close(self) -> None:
        process, connection, self._process, self._connection = self._process, self._connection, None, None
        self._is_cramped = False
        if process and connection:
            connection.close()
            process.kill()
            process.wait()

    def _ask_until_sure(self, line: bytes, explain: bool) -> Reply:
        """Only a new process can tell whether a failure for lack of memory is the document's own."""
        try:
            if not (reply := self._ask(line, explain)).is_in_doubt:
                return reply
        except JobError as error:
            if not (error.code is Code.ENGINE_CRASH and self._is_cramped):
                raise
        self.close()
        return self._ask(line, explain)

    def _ask(self, line: bytes, explain: bool) -> Reply:
        if self._process and self._process.poll() is not None:
            self.close()
        connection, timeout_s = self._connection or self._start(), self._settings.job_timeout
        try:
            connection.send((line, explain))
            if not connection.poll(timeout_s or None):
                raise JobError(Code.ENGINE_TIMEOUT, f"not done after {timeout_s:g} s (--job-timeout)")
            reply: Reply = connection.recv()
        except (EOFError, ConnectionError):
            raise JobError(Code.ENGINE_CRASH, f"the worker {self._how_it_ended()}") from None
        self._is_cramped = reply.is_cramped
        return reply

    def _start(self) -> Connection:
        try:
            self._process, end = spawn("nextpdf_cli.workers.solo_program")
        except OSError as error:
            raise Stop(f"A worker cannot start: {error.strerror}.") from None
        connection = self._connection = Connection(end.detach())
        try:
            connection.send((self._settings.rendering, self._settings.job_memory_mb << 20))
            if not connection.poll(_START_TIMEOUT_S):
                raise Stop(f"A worker did not start within {_START_TIMEOUT_S} s.")
            failure: CommandError | None = connection.recv()
        except (EOFError, ConnectionError):
            how = self._how_it_ended()
            raise Stop(f"A worker cannot start: it {how}. Check the memory and the installation.") from None
        if failure:
            raise failure
        return connection

    def _how_it_ended(self) -> str:
        assert self._process
        return how_it_ended(self._process.wait())


class SoloWorkers:
    """For several threads. The one used last is the next to be lent, so that few processes start."""

    def __init__(self, settings: Settings) -> None:
        self.owner = os.getpid()
        self._all = [SoloWorker(settings) for _ in range(settings.worker_count)]
        self._idle: queue.LifoQueue[SoloWorker] = queue.LifoQueue()
        for worker in self._all:
            self._idle.put(worker)
        self._closing = threading.Lock()
        weakref.finalize(self, _end_all, self._all, self.owner)

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[SoloWorker]:
        worker = self._idle.get()
        try:
            yield worker
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """Waits for those that are lent."""
        if self.owner == os.getpid():
            with self._closing, contextlib.ExitStack() as loans:
                for _ in self._all:
                    loans.enter_context(self.borrowed()).close()


def _end_all(workers: list[SoloWorker], owner: int) -> None:
    """A forked process has copies of them, but they are not its own."""
    if owner == os.getpid():
        for worker in workers:
            worker.close()
