"""The program that a pool worker runs. It answers tasks in the order received."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.workers import memory
from nextpdf_cli.workers.backlog import Backlog, Order
from nextpdf_cli.workers.channel import Channel, Signal, socket_to_parent
from nextpdf_cli.workers.files import Answer, Question
from nextpdf_cli.workers.protocol import Result, Task
from nextpdf_cli.workers.rendering import TaskRenderer
from nextpdf_cli.workers.results import ResultSender, Setup

_PR_SET_PDEATHSIG = 1
# Little memory can be filled in this time, and quick jobs are spared asking the kernel.
_WEIGHING_EVERY_S = 0.02


class _Parent:
    """The source of this worker's files. What else arrives while it waits for an answer is set aside."""

    def __init__(self, channel: Channel, maybe_shared: frozenset[str] | None, unread: list[Any]) -> None:
        self.maybe_shared = maybe_shared
        self._channel = channel
        self._set_aside = unread

    def answer(self, question: Question) -> Answer:
        self._channel.send(question)
        while not self._channel.ended:
            self._set_aside += self._channel.receive(wait=True)
            for index, message in enumerate(self._set_aside):
                if isinstance(message, Answer):
                    del self._set_aside[index]
                    return message
        return Answer(Stop("The run has ended."))

    def messages(self, *, wait: bool) -> list[Any]:
        messages, self._set_aside = self._set_aside, []
        return messages + self._channel.receive(wait=wait and not messages)


class _Worker:
    def __init__(self, channel: Channel, setup: Setup, unread: list[Any]) -> None:
        self._channel = channel
        self._parent = _Parent(channel, setup.maybe_shared, unread)
        self._renderer = TaskRenderer(setup.settings, self._parent)
        self._backlog = Backlog(setup.reader, self._renderer.files.todays, self._render)
        self._sender = ResultSender(channel, holds=setup.holds)
        self._garbage = memory.Garbage()
        self._room = memory.Room()
        # Until it has rendered a job.
        self._is_new = True
        self._is_cramped = False

    def serve(self) -> None:
        channel, backlog = self._channel, self._backlog
        channel.send(Signal.READY)
        next_weighing = 0.0
        while not channel.ended:
            for message in self._parent.messages(wait=not backlog):
                if message == Signal.RECALL:
                    backlog.clear()
                    channel.send(Signal.RECALLED)
                else:
                    backlog.add(map(Task._make, message))
            if backlog:
                self._sender.send(results := backlog.advance(self._renderer.batch_size))
                if any(isinstance(result.outcome, JobError) for result in results):
                    # A traceback's cycles hold the job's memory, which the next job would then lack.
                    self._garbage.collect()
                elif self._garbage.is_due():
                    with self._at_no_jobs_cost():
                        self._garbage.collect()
                if (now := time.monotonic()) >= next_weighing:
                    next_weighing = now + _WEIGHING_EVERY_S
                    if memory.has_grown_too_large():
                        channel.send(Signal.RETIRING)
                        return
                    if not (self._is_new or self._is_cramped) and self._room.has_been_tight():
                        self._say_cramped()

    def _render(self, orders: Sequence[Order]) -> list[Result]:
        if self._is_new:
            self._warm_up()
        if len(orders) > 1:
            self._channel.send(Signal.BATCH)
        else:
            # A batch leaves off when it grows, but a job alone may be of any size.
            gc.enable()
        try:
            results = self._renderer.perform(orders)
        finally:
            gc.disable()
        outcome = results[0].outcome if results else None
        if isinstance(outcome, JobError | Stop) and not self._is_new and self._room.may_explain(str(outcome)):
            # Only a new worker can tell whether the failure is the job's own.
            self._say_cramped()
            os._exit(0)
        self._is_new = False
        return results

    def _say_cramped(self) -> None:
        """From then on, the parent charges no job for this worker's end."""
        self._channel.send(Signal.CRAMPED)
        self._is_cramped = True

    def _warm_up(self) -> None:
        """Not at the start, since jobs that are skipped need no renderer."""
        with self._at_no_jobs_cost():
            try:
                self._renderer.warm_up()
            except Exception as error:
                _give_up(self._channel, error)
        # Scanning the libraries' own objects again and again is wasted.
        gc.freeze()
        self._garbage = memory.Garbage()
        self._room = memory.Room()

    @contextlib.contextmanager
    def _at_no_jobs_cost(self) -> Iterator[None]:
        self._channel.send(Signal.STARTING)
        yield
        self._channel.send(Signal.READY)


def main() -> None:
    channel = Channel(socket_to_parent())
    _die_with(int(sys.argv[2]))
    gc.set_threshold(20_000, 10, 10)
    gc.disable()
    try:
        messages: list[Any] = []
        while not messages and not channel.ended:
            messages += channel.receive(wait=True)
        setup, *unread = messages
        memory.limit(setup.memory_bytes)
        memory.keep_what_is_freed()
        worker = _Worker(channel, setup, unread)
    except Exception as error:
        _give_up(channel, error)
    gc.freeze()
    worker.serve()


def _give_up(channel: Channel, error: Exception) -> NoReturn:
    # No job has had a part in this, so the text holds no job's data.
    channel.send(Stop(f"A worker cannot start: {type(error).__name__}: {error}"))
    sys.exit(1)


def _die_with(parent_id: int) -> None:
    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(0.5)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_id:
            os._exit(1)
    else:
        threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main()
