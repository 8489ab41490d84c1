"""Work that pauses between its stages, so that several documents can pass through each stage together.

The code of all stages is too large for a core's caches. A stage runs quicker if it has only just run.
"""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from time import perf_counter
from typing import TypeVar

Value = TypeVar("Value")
Steps = Generator[None, None, Value]


def at_once(steps: Steps[Value]) -> Value:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        value: Value = end.value
        return value


def in_turns(works: Sequence[Steps[Value]], patience_s: float) -> list[Value]:
    """After `patience_s` they are finished one by one, since what is slow may also be large."""
    deadline, waiting = perf_counter() + patience_s, deque(enumerate(works))
    values: dict[int, Value] = {}
    while waiting:
        at, steps = waiting[0]
        try:
            next(steps)
        except StopIteration as end:
            values[at] = end.value
            waiting.popleft()
        else:
            if perf_counter() < deadline:
                waiting.rotate(-1)
    return [values[at] for at in range(len(works))]


def each_after(prepare: Callable[[], None], steps: Steps[Value]) -> Steps[Value]:
    """The same steps. `prepare` puts back what other work may have changed during a pause."""
    while True:
        prepare()
        try:
            next(steps)
        except StopIteration as end:
            value: Value = end.value
            return value
        yield
