"""Renders a worker's tasks. Quick, small ones go through each stage as a batch, which is quicker still.

A batch gives only documents. It leaves off at a job that fails, and when it turns out slow or large. So a job
that is refused was always rendered alone.
"""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter, process_time

from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.manifest import parse_manifest
from nextpdf_cli.records import Document, RenderSettings
from nextpdf_cli.render import Renderer
from nextpdf_cli.typeset.steps import Steps, at_once, each_after, in_turns
from nextpdf_cli.workers import memory
from nextpdf_cli.workers.backlog import Order, plain_error
from nextpdf_cli.workers.files import FileSource, JobFiles, WorkerFiles
from nextpdf_cli.workers.protocol import Result

_MAX_BATCH = 96
# What a batch should take and give, going by the last one.
_BATCH_CPU_S, _BATCH_BYTES = 0.25, 6 << 20
# By the clock it may take longer, since small batches would cost more CPU just when the cores are short.
_BATCH_S = 0.45
# Where it leaves off.
_MAX_BATCH_S, _MAX_GROWTH_BYTES = 0.75, 64 << 20
_WEIGHING_EVERY_S = 0.01
# A batch gets one more job for so many in a row that were quick and sound.
_JOBS_PER_GROWTH = 2


class TaskRenderer:
    def __init__(self, settings: RenderSettings, source: FileSource) -> None:
        self.files = WorkerFiles(settings.templates, source)
        # How many jobs to give it at a time.
        self.batch_size = 1
        self._renderer = Renderer(settings, self.files)
        self._streak = 0

    def warm_up(self) -> None:
        self._renderer.warm_up()

    def perform(self, orders: Sequence[Order]) -> list[Result]:
        """One order gets its result. Of several, only the first few may, or none."""
        started, cpu_before_s = perf_counter(), process_time()
        results = memory.with_room_for_calls(
            lambda: [self._alone(orders[0])] if len(orders) == 1 else self._together(orders)
        )
        taken_s, cpu_s = perf_counter() - started, process_time() - cpu_before_s
        sizes = [len(result.outcome.data) for result in results if isinstance(result.outcome, Document)]
        if len(sizes) < len(orders) or taken_s > _MAX_BATCH_S:
            self._streak, self.batch_size = 0, 1
        else:
            self._streak += len(orders)
            fullness = max(cpu_s / _BATCH_CPU_S, taken_s / _BATCH_S, sum(sizes) / _BATCH_BYTES)
            fitting = int(len(orders) / fullness)
            self.batch_size = max(1, min(_MAX_BATCH, fitting, self._streak // _JOBS_PER_GROWTH))
        return results

    def _alone(self, order: Order) -> Result:
        self.files.turn_to(JobFiles())
        try:
            return at_once(self._steps(order))
        except (JobError, Stop) as error:
            return Result(order.task.offset, plain_error(error), self.files.end_job())

    def _together(self, orders: Sequence[Order]) -> list[Result]:
        with _fewer_collections(len(orders)):
            results = in_turns([self._steps(order) for order in orders], _within_limits())
        if len(results) < len(orders):
            # A traceback's cycles may hold a job's memory.
            gc.collect(0)
        return results

    def _steps(self, order: Order) -> Steps[Result]:
        manifest = order.manifest or parse_manifest(order.task.line)
        take_turn = partial(self.files.turn_to, JobFiles.of(manifest))
        document = yield from each_after(take_turn, self._renderer.steps(manifest))
        return Result(order.task.offset, document, self.files.end_job())


def _within_limits() -> Callable[[], bool]:
    """Tells whether a batch that begins now may go on."""
    weighed_at = perf_counter()
    deadline, most_bytes = weighed_at + _MAX_BATCH_S, memory.resident_bytes() + _MAX_GROWTH_BYTES

    def may_go_on() -> bool:
        nonlocal weighed_at
        if (now := perf_counter()) < weighed_at + _WEIGHING_EVERY_S:
            return True
        weighed_at = now
        return now < deadline and memory.resident_bytes() < most_bytes

    return may_go_on


@contextlib.contextmanager
def _fewer_collections(job_count: int) -> Iterator[None]:
    """A job's objects are freed when it ends, so the garbage collector would search them in vain."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young * job_count, *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
