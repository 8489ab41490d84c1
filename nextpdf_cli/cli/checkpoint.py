"""nextpdf checkpoint show, nextpdf checkpoint list"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from nextpdf_cli.cli import output, parameters
from nextpdf_cli.cli.output import command, say
from nextpdf_cli.cli.parameters import RunId, with_settings
from nextpdf_cli.cli.report import how_to_resume
from nextpdf_cli.records import Status
from nextpdf_cli.settings import Sources
from nextpdf_cli.state import dead_letters, ledger, runs
from nextpdf_cli.state.clock import rfc3339
from nextpdf_cli.state.database import Database
from nextpdf_cli.state.runs import Run, RunStatus

Checkpoint = dict[str, Any]


@with_settings(*parameters.STATE)
def show(
    sources: Sources,
    run_id: RunId,
    keyed_state: Annotated[
        bool, typer.Option("--keyed-state", help="Add counts for each partition key.")
    ] = False,
) -> None:
    """Show a run's checkpoint and totals, also while it runs."""
    settings = sources.settings()
    with Database.open(settings.state_dir) as database:
        run = runs.require(database, run_id, settings.state_dir)
        checkpoint = _checkpoint(database, run, settings.state_dir)
        partitions = ledger.keyed_state(database, run) if keyed_state else None
        if settings.json:
            _say_json(checkpoint, partitions)
            return
        _say_text(checkpoint, settings.state_dir)
        if partitions is not None:
            say()
            say("committed  skipped  dead-lettered  partition key")
            for key, counts in partitions:
                committed, skipped, dead_lettered = (counts[status] for status in Status)
                say(f"{committed:9,}  {skipped:7,}  {dead_lettered:13,}  {key}")


@with_settings(*parameters.STATE)
def list_runs(sources: Sources) -> None:
    """List the runs of a state folder, oldest first."""
    settings = sources.settings()
    with Database.open(settings.state_dir) as database:
        checkpoints = [_checkpoint(database, run, settings.state_dir) for run in runs.oldest_first(database)]
    if not checkpoints:
        output.warn_of_no_runs(settings.state_dir)
    elif settings.json:
        for checkpoint in checkpoints:
            output.say_json(checkpoint)
    else:
        rows = [
            (each["run_id"], _status(each), each["committed_offset"], each["open_dead_letters"],
             each["updated_at"][:19] + "Z")
            for each in checkpoints
        ]  # fmt: skip
        output.table(("Run", "Status", "Jobs done", "Open dead", "Updated"), rows, wrap=("Run",))
        for each in checkpoints:
            if each["resume_command"]:
                say(how_to_resume(each["run_id"], each["spools"], settings.state_dir))


def _checkpoint(database: Database, run: Run, state_dir: Path) -> Checkpoint:
    crashed = runs.has_crashed(database, run)
    status = RunStatus.STOPPED if crashed else run.status
    return {
        "schema_version": "1.0",
        "run_id": run.run_id,
        "status": status,
        "crashed": crashed,
        "committed_offset": run.checkpoint.offset,
        "committed": run.committed,
        "skipped": run.skipped,
        "dead_lettered": run.dead_lettered,
        "open_dead_letters": dead_letters.count_open(database, run),
        "spools": run.spools,
        "target": run.settings["target"],
        "templates": run.settings["templates"],
        "created_at": rfc3339(run.created_at_ms),
        "updated_at": rfc3339(run.updated_at_ms),
        "resume_command": command("resume", state_dir, run_id=run.run_id)
        if status is RunStatus.STOPPED
        else None,
    }


def _status(checkpoint: Checkpoint) -> str:
    return "crashed" if checkpoint["crashed"] else str(checkpoint["status"])


def _say_json(checkpoint: Checkpoint, partitions: Iterator[tuple[str, dict[str, int]]] | None) -> None:
    if partitions is None:
        output.say_json(checkpoint)
        return
    # There may be a partition for each job, so the object is written piece by piece.
    output.write(output.as_json(checkpoint).removesuffix("}") + ', "keyed_state": {')
    for index, (key, counts) in enumerate(partitions):
        output.write(f"{', ' if index else ''}{output.as_json(key)}: {output.as_json(counts)}")
    output.write("}}\n")


def _say_text(checkpoint: Checkpoint, state_dir: Path) -> None:
    run_id, still_open = checkpoint["run_id"], checkpoint["open_dead_letters"]
    facts = [
        ("Run", run_id),
        ("Status", _status(checkpoint)),
        ("Checkpoint", f"offset {checkpoint['committed_offset']:,}, at {checkpoint['updated_at']}"),
        ("Committed", f"{checkpoint['committed']:,}"),
        ("Skipped", f"{checkpoint['skipped']:,}"),
        ("Dead-lettered", f"{checkpoint['dead_lettered']:,} ({still_open:,} open)"),
        *(("Spool", spool) for spool in checkpoint["spools"]),
        ("Target", checkpoint["target"]),
        ("Templates", checkpoint["templates"]),
    ]
    for name, value in facts:
        say(f"{name:<14} {value}")
    if checkpoint["resume_command"]:
        say(how_to_resume(run_id, checkpoint["spools"], state_dir))
    if still_open:
        say(f"For the dead letters: {command('dlq list', state_dir, '--run-id', run_id)}")
