"""Starting, continuing or redriving a run: everything around the pipeline."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from nextpdf_cli.commit import Store, StoreOptions, Target, open_store, parse_target
from nextpdf_cli.errors import Interrupted, RunLocked, Stop, UsageError, WrongInput
from nextpdf_cli.processor.barrier import Barrier
from nextpdf_cli.processor.pipeline import Pipeline
from nextpdf_cli.processor.requests import RequestReader
from nextpdf_cli.processor.summary import Summary
from nextpdf_cli.processor.window import Window, open_window
from nextpdf_cli.records import Line
from nextpdf_cli.settings import Settings, Sources
from nextpdf_cli.spool import STDIN, Stream, as_expected, check_spools, remembered_spools
from nextpdf_cli.state import dead_letters, marks, runs
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.dead_letters import Selection
from nextpdf_cli.state.ledger import Ledger
from nextpdf_cli.state.runs import Run, RunStatus

# Called when the work begins, and again and again while it goes on.
Watcher = Callable[[Summary], None]


@dataclass(frozen=True, slots=True)
class Destination:
    target: Target
    store: Store


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"


def target_of(settings: Settings) -> Target:
    if settings.target is None:
        raise UsageError("A new run needs --target: a folder, s3://bucket/prefix or gs://bucket/prefix.")
    target = parse_target(settings.target)
    if target.scheme == "memory" and not settings.no_crash_safe:
        raise UsageError("memory:// keeps nothing, so it cannot be crash-safe. Add --no-crash-safe.")
    return target


@contextlib.contextmanager
def open_destination(settings: Settings, run: Run | None) -> Iterator[Destination]:
    target = target_of(settings)
    # A flag may name another place, and a symlink or an endpoint may have changed under the same name.
    moved = run is not None and target.uri != run.settings["target"]
    options = StoreOptions(
        storage_class=settings.storage_class, server_side_encryption=settings.sse, kms_key=settings.kms_key
    )
    with contextlib.ExitStack() as stack:
        store = None if moved else stack.enter_context(contextlib.closing(open_store(target, options)))
        if run and (store is None or store.identity != run.target_identity):
            given = store.identity if store else target.container if target.scheme == "file" else target.uri
            raise WrongInput(
                f"The run {run.run_id} began with the target {run.target_identity}, not "
                f"{given}. Nothing was written. "
                "Use the first target, or a new --run-id."
            )
        assert store
        yield Destination(target, store)


def run_spools(
    database: Database,
    run_id: str,
    sources: Sources,
    spools: Sequence[str] | None,
    watch: Watcher,
    give_up: Collection[int] = (),
) -> Summary:
    """Start the run, or continue it. Without `spools`, it reads those that it remembers."""
    with runs.locked(database, run_id):
        run = runs.find(database, run_id)
        settings = sources.settings(run.settings if run else None)
        if spools is None:
            spools = spools_of(run or runs.require(database, run_id, settings.state_dir))
        check_spools(spools)
        _check_give_up(run, give_up)
        # A run keeps the spools that it remembers until the new ones prove to be the same input.
        summary = Summary(run_id=run_id, settings=settings, spools=run.spools if run else ())
        with _stops_noted(summary), open_window(settings) as window:
            _describe(summary, database, run)
            with open_destination(settings, run) as destination:
                _Session(database, summary, window, destination, watch).run(run, spools, give_up)
        return summary


def redrive(database: Database, selection: Selection, sources: Sources, watch: Watcher) -> Summary:
    """Run one run's stored lines again, under their own offsets."""
    assert selection.run_id
    with runs.locked(database, selection.run_id):
        run = runs.require(database, selection.run_id, sources.settings().state_dir)
        # These describe the run's pass over its spool, and not a redrive.
        left_out = dict.fromkeys(("expect", "max_dead_letters", "metrics_file"))
        settings = sources.settings(run.settings | left_out)
        summary = Summary(run_id=run.run_id, settings=settings, spools=run.spools)
        with _stops_noted(summary), open_window(settings) as window:
            _describe(summary, database, run)
            with open_destination(settings, run) as destination:
                _Session(database, summary, window, destination, watch).redrive(run, selection)
        return summary


@dataclass(frozen=True)
class _Session:
    database: Database
    summary: Summary
    window: Window
    destination: Destination
    watch: Watcher

    def run(self, run: Run | None, spools: Sequence[str], give_up: Collection[int]) -> None:
        database, summary = self.database, self.summary
        remembered = replace(summary.settings, target=self.destination.target.uri).to_remember()
        is_new = run is None
        if run:
            stream = Stream(spools, checkpoint=run.checkpoint, furthest=run.furthest)
            stream.catch_up()
            summary.source_read = summary.fast_forwarded = run.checkpoint.offset
            runs.take_up(database, run, remembered_spools(spools), remembered)
            summary.spools = remembered_spools(spools)
        else:
            stream, summary.spools = Stream(spools), remembered_spools(spools)
            run = runs.create(
                database, summary.run_id, self.destination.store.identity, summary.spools, remembered
            )
            _describe(summary, database, run)
        expect = summary.settings.expect
        try:
            barrier = self._barrier(run, give_up=give_up)
            self._process(barrier, as_expected(stream, expect), lambda: expect or stream.estimate_total())
        except BaseException as error:
            # The state may be the very thing that failed, and the first error is the one to report.
            with contextlib.suppress(Stop, UsageError):
                refused = isinstance(error, UsageError) and not summary.done
                if refused and not is_new:
                    # Or the run would remember the very setting that was refused.
                    runs.take_up(database, run, run.spools, run.settings)
                    runs.put_down(database, run, run.status)
                elif not isinstance(error, RunLocked):
                    runs.put_down(database, run, RunStatus.STOPPED)
                if refused and is_new:
                    runs.forget_if_unused(database, run)
            raise
        runs.put_down(database, run, RunStatus.FINISHED)
        summary.finished = True

    def redrive(self, run: Run, selection: Selection) -> None:
        total = sum(count for _, count in dead_letters.counts_by_code(self.database, selection))
        with self.database.reader() as reader:
            self._process(
                self._barrier(run, redriving=True), dead_letters.lines(reader, selection), lambda: total
            )
        self.summary.finished = True

    def _barrier(self, run: Run, *, give_up: Collection[int] = (), redriving: bool = False) -> Barrier:
        settings, locate = self.summary.settings, self.destination.target.locate
        return Barrier(
            database=self.database,
            run=run,
            ledger=Ledger(self.database, run, locate, emit_skipped=settings.emit_skipped),
            store=self.destination.store,
            retry=settings.retry,
            stopping=threading.Event(),
            give_up=give_up,
            redriving=redriving,
        )

    def _process(
        self, barrier: Barrier, batches: Iterator[list[Line]], total: Callable[[], int | None]
    ) -> None:
        summary, secret = self.summary, marks.secret_of(self.database)

        def tick() -> None:
            summary.expected_jobs = total()
            self.watch(summary)

        tick()
        barrier.store.prepare(barrier.retry, barrier.stopping)
        requests = RequestReader(
            summary.settings, self.destination.target.key_for, barrier.run.target, secret
        )
        try:
            Pipeline(self.window, requests, barrier, summary, tick).process(batches)
        finally:
            if barrier.ledger.closed:
                with contextlib.suppress(Stop):
                    self.database.flush()
            with self.database.reader() as reader:
                summary.open_dead_letters = dead_letters.count_open(reader, barrier.run)


@contextlib.contextmanager
def _stops_noted(summary: Summary) -> Iterator[None]:
    try:
        yield
    except (Stop, Interrupted) as stop:
        summary.stop, summary.finished = stop, False


def _describe(summary: Summary, database: Database, run: Run | None) -> None:
    if run:
        summary.resumable = database.folder is not None
        summary.committed_offset = run.checkpoint.offset
        summary.open_dead_letters = dead_letters.count_open(database, run)


def spools_of(run: Run) -> Sequence[str]:
    if STDIN in run.spools and os.isatty(0):
        raise UsageError(
            f"The run {run.run_id} read from stdin. Pipe the same stream into this command, "
            "or name a spool that holds it."
        )
    return run.spools


def _check_give_up(run: Run | None, give_up: Collection[int]) -> None:
    if run and give_up and min(give_up) <= run.checkpoint.offset:
        raise UsageError(
            f"--give-up {min(give_up)}: that job already has its outcome. "
            f"The first one without is at offset {run.checkpoint.offset + 1}."
        )
