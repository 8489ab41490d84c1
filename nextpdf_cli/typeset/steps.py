"""Work that pauses between its stages, so that several documents can pass through each stage together.

The code of all stages is too large for a core's caches. A stage runs quicker if it has only just run.
"""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from itertools import count, takewhile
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


def in_turns(works: Sequence[Steps[Value]], may_go_on: Callable[[], bool]) -> list[Value]:
    """The values of the first works, up to one that fails or is unfinished when the turns must end."""
    waiting = deque(enumerate(works))
    values: dict[int, Value] = {}
    while waiting and may_go_on():
        at, steps = waiting.popleft()
        try:
            next(steps)
            waiting.append((at, steps))
        except StopIteration as end:
            values[at] = end.value
        except Exception:
            waiting = deque(other for other in waiting if other[0] < at)
    for steps in works:
        steps.close()
    return [values[at] for at in takewhile(values.__contains__, count())]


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


def timed(steps: Steps[Value], timings_s: dict[str, float], stage: str) -> Steps[Value]:
    """The same steps. Their time, without the pauses, is added to that stage's."""
    while True:
        started = perf_counter()
        try:
            next(steps)
        except StopIteration as end:
            value: Value = end.value
            return value
        finally:
            timings_s[stage] = timings_s.get(stage, 0.0) + perf_counter() - started
        yield
