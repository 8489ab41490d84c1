"""Running the lines that a Python program makes, as if it had piped them into the command.

The lines are drawn in the caller's thread, since a database's cursor may belong to it. The run has a thread
of its own meanwhile, so that it goes on saving while the caller is busy.
"""

import os
import select
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import TypeVar

from nextpdf_cli.forks import not_for_forks

Result = TypeVar("Result")
_TICK_MS = 100
# A line that does not end. It tells the run that its input is cut off, and so that it has not finished.
_CUT_OFF = b"{"


def piped(lines: Iterable[bytes], run: Callable[[str], Result], stop: Callable[[], None]) -> Result:
    """`run` is given the pipe's name as a spool, and `stop` asks it to end soon.

    If the lines raise an error, those before it are still done, and then that error is raised.
    """
    reading, writing = os.pipe()
    # The run would wait for every fork that holds its pipe.
    not_for_forks.add(writing)
    os.set_blocking(writing, False)
    result: Future[Result] = Future()
    threading.Thread(target=_run_into, args=(result, run, f"/dev/fd/{reading}"), name="nextpdf").start()
    try:
        try:
            _write_all(writing, lines, result, stop)
        finally:
            not_for_forks.discard(writing)
            os.close(writing)
        wait([result])
    except BaseException as error:
        if not isinstance(error, Exception):
            stop()
        wait([result])
        raise
    finally:
        os.close(reading)
    return result.result()


def _run_into(result: Future[Result], run: Callable[[str], Result], spool: str) -> None:
    try:
        result.set_result(run(spool))
    except BaseException as error:
        result.set_exception(error)


def _write_all(pipe: int, lines: Iterable[bytes], result: Future[Result], stop: Callable[[], None]) -> None:
    try:
        for line in lines:
            if not _write(pipe, line + b"\n", result):
                return
    except BaseException as error:
        if not isinstance(error, Exception):
            stop()
        _write(pipe, _CUT_OFF, result)
        raise


def _write(pipe: int, data: bytes, result: Future[Result]) -> bool:
    """False if the run has ended, and reads no more."""
    rest = memoryview(data)
    while rest and not result.done():
        try:
            rest = rest[os.write(pipe, rest) :]
        except BlockingIOError:
            poll = select.poll()
            poll.register(pipe, select.POLLOUT)
            poll.poll(_TICK_MS)
    return not rest
