"""nextpdf run, nextpdf resume"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

import typer

from nextpdf_cli.cli import output, parameters
from nextpdf_cli.cli.parameters import RememberedSpools, RunId, Spools, with_settings
from nextpdf_cli.cli.progress import Progress
from nextpdf_cli.cli.report import report
from nextpdf_cli.errors import RunLocked, Stop, UsageError, WrongInput
from nextpdf_cli.processor.metrics import write_metrics
from nextpdf_cli.processor.summary import Summary
from nextpdf_cli.settings import Settings, Sources
from nextpdf_cli.spool import STDIN, check_spools
from nextpdf_cli.state import runs
from nextpdf_cli.state.database import Database

_SHARED = (
    "target",
    *parameters.STORAGE,
    "expect",
    *parameters.PROCESSING,
    *parameters.LABELS,
    *parameters.RENDERING,
    *parameters.WORKERS,
    *parameters.STATE,
    *parameters.REPORTING,
)


@with_settings(*_SHARED, "run_id", "no_crash_safe")
def run(sources: Sources, spools: Spools = None) -> None:
    """Render each job of a spool and commit it to a target, exactly once."""
    from nextpdf_cli.processor.session import new_run_id, target_of

    settings, spools = sources.settings(), spools or [STDIN]
    run_id = settings.run_id or new_run_id()
    with _refusal_in_metrics(run_id, settings):
        if sources.flags.get("expect", 0) is None:
            raise UsageError("--expect is empty, as an unset variable would leave it. Give a number.")
        if settings.target or not settings.run_id or settings.no_crash_safe:
            target_of(settings)
        check_spools(spools)
        try:
            # Without a target this can only continue a run, so there is no state folder to make.
            database = _open_state(settings, create=bool(settings.target))
        except Stop as stop:
            raise typer.Exit(report(Summary(run_id=run_id, settings=settings, stop=stop))) from None
        with database:
            if not settings.target and not runs.find(database, run_id):
                raise UsageError(
                    f"There is no run {run_id} in the state folder {settings.state_dir}. "
                    "A new run needs --target; to continue one, give its --state-dir."
                )
            _process(database, run_id, sources, spools, announce=not settings.run_id)


@with_settings(*_SHARED, remembered=True)
def resume(
    sources: Sources,
    run_id: RunId,
    spools: RememberedSpools = None,
    give_up: Annotated[
        list[int] | None,
        typer.Option(metavar="OFFSET", min=1, help="Dead-letter a job that storage keeps refusing."),
    ] = None,
) -> None:
    """Continue a run that stopped or crashed, with the spools and settings that it remembers."""
    settings = sources.settings()
    with Database.open(settings.state_dir) as database:
        runs.require(database, run_id, settings.state_dir)
        _process(database, run_id, sources, spools or None, give_up=frozenset(give_up or ()))


@contextlib.contextmanager
def _refusal_in_metrics(run_id: str, settings: Settings) -> Iterator[None]:
    """Or a monitor would go on reading the last night's success when tonight's spool is missing."""
    try:
        yield
    except (UsageError, WrongInput) as refusal:
        if settings.metrics_file:
            with contextlib.suppress(OSError):
                summary = Summary(run_id=run_id, settings=settings)
                write_metrics(settings.metrics_file, summary, refusal.exit_code)
        raise


def _open_state(settings: Settings, *, create: bool) -> Database:
    return (
        Database.temporary() if settings.no_crash_safe else Database.open(settings.state_dir, create=create)
    )


def _process(
    database: Database,
    run_id: str,
    sources: Sources,
    spools: Sequence[str] | None,
    *,
    announce: bool = False,
    give_up: Collection[int] = (),
) -> None:
    from nextpdf_cli.processor.session import run_spools

    try:
        with Progress(announce=announce) as progress:
            summary = run_spools(database, run_id, sources, spools, progress.show, give_up)
    except (RunLocked, WrongInput) as refusal:
        showing = output.command("checkpoint show", sources.settings().state_dir, run_id=run_id)
        raise type(refusal)(f"{refusal} For the run's progress, spools and target: {showing}") from None
    raise typer.Exit(report(summary))
