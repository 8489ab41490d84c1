"""The tree of commands, each with its example."""

from typing import Annotated

import typer

from nextpdf_cli.cli import checkpoint, dlq, init, outbox, preview, prune, run, schema, validate, verify
from nextpdf_cli.cli.output import say
from nextpdf_cli.cli.parameters import Command


def _group(purpose: str, example: str) -> typer.Typer:
    return typer.Typer(
        help=purpose,
        epilog=f"Example: nextpdf {example}",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _add(group: typer.Typer, name: str, command: Command, example: str) -> None:
    group.command(name, epilog=f"Example: nextpdf {example}")(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from nextpdf_cli.render import library_versions

        versions = library_versions()
        say(f"nextpdf {versions.pop('nextpdf-cli')}")
        for name, version in versions.items():
            say(f"  {name} {version}")
        raise typer.Exit


app = _group("Turn JSONL job spools into PDFs, exactly once.", "init demo")


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Print the versions of nextpdf and of its rendering libraries.",
        ),
    ] = False,
) -> None:
    pass


_add(app, "init", init.init, "init invoices")
_add(app, "run", run.run, "run jobs.jsonl --target out --run-id july")
_add(app, "resume", run.resume, "resume july")
_add(app, "validate", validate.validate, "validate jobs.jsonl --render")
_add(app, "preview", preview.preview, "preview jobs.jsonl --offset 2 -o page.png")
_add(app, "verify", verify.verify, "verify july --repair")
_add(app, "prune", prune.prune, "prune --older-than 90d --dry-run")
_add(app, "schema", schema.schema, "schema > manifest.schema.json")

_checkpoint = _group("See how far runs have got.", "checkpoint list")
_add(_checkpoint, "show", checkpoint.show, "checkpoint show july")
_add(_checkpoint, "list", checkpoint.list_runs, "checkpoint list --json")
app.add_typer(_checkpoint, name="checkpoint")

_dlq = _group("See, repair or close dead letters: the jobs that failed.", "dlq list")
_add(_dlq, "list", dlq.list_dead_letters, "dlq list --run-id july")
_add(_dlq, "export", dlq.export, "dlq export --run-id july > repair.jsonl")
_add(_dlq, "redrive", dlq.redrive, "dlq redrive --code SPEC-RENDER-EXCEPTION")
_add(_dlq, "discard", dlq.discard, "dlq discard --run-id july --offset 7")
app.add_typer(_dlq, name="dlq")

_outbox = _group("Deliver the events that runs have saved.", "outbox status")
_add(_outbox, "drain", outbox.drain, "outbox drain --to events")
_add(_outbox, "status", outbox.status, "outbox status --json")
app.add_typer(_outbox, name="outbox")
