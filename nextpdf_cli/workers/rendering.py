"""Renders a worker's tasks. Quick ones pass through each stage together, which makes them quicker still."""

import contextlib
import gc
from collections.abc import Iterator, Sequence
from functools import partial
from time import perf_counter

from nextpdf_cli.errors import JobError, Stop
from nextpdf_cli.manifest import parse_manifest
from nextpdf_cli.records import Document, RenderSettings
from nextpdf_cli.render import Renderer
from nextpdf_cli.typeset.steps import Steps, at_once, each_after, in_turns
from nextpdf_cli.workers.backlog import Order, plain_error
from nextpdf_cli.workers.files import FileSource, JobFiles, WorkerFiles
from nextpdf_cli.workers.protocol import Result

_MAX_TOGETHER = 48
# How long the jobs that are rendered together should take, and how long they may take turns.
_TOGETHER_S, _PATIENCE_S = 0.15, 0.4
# One more joins for so many jobs in a row that were quick and sound.
_JOBS_PER_GROWTH = 2


class TaskRenderer:
    def __init__(self, settings: RenderSettings, source: FileSource) -> None:
        self.files = WorkerFiles(settings.templates, source)
        # How many jobs to give it at a time.
        self.appetite = 1
        self._renderer = Renderer(settings, self.files)
        self._streak = 0

    def warm_up(self) -> None:
        self._renderer.warm_up()

    def perform(self, orders: Sequence[Order]) -> list[Result]:
        started = perf_counter()
        with _room_for(len(orders)):
            results = in_turns([self._steps(order) for order in orders], _PATIENCE_S)
        taken_s = perf_counter() - started
        failed = [at for at, result in enumerate(results) if not isinstance(result.outcome, Document)]
        self._streak = 0 if failed or taken_s > _PATIENCE_S else self._streak + len(orders)
        fitting = int(_TOGETHER_S * len(orders) / taken_s)
        self.appetite = max(1, min(_MAX_TOGETHER, fitting, self._streak // _JOBS_PER_GROWTH))
        # Another job may have taken the memory that one lacked.
        for at in failed if len(orders) > 1 else ():
            results[at] = at_once(self._steps(orders[at]))
        return results

    def _steps(self, order: Order) -> Steps[Result]:
        outcome: Document | JobError | Stop
        try:
            manifest = order.manifest or parse_manifest(order.task.line)
            take_turn = partial(self.files.turn_to, JobFiles.of(manifest))
            outcome = yield from each_after(take_turn, self._renderer.steps(manifest))
        except (JobError, Stop) as error:
            outcome = plain_error(error)
        return Result(order.task.offset, outcome, self.files.end_job())


@contextlib.contextmanager
def _room_for(job_count: int) -> Iterator[None]:
    """A job's objects are freed when it ends, so the garbage collector would search them in vain."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young * job_count, *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
