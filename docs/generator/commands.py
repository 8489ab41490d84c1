"""The Typer app as plain records."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import typer.main

from nextpdf_cli.cli import help as helping
from nextpdf_cli.cli.app import app
from nextpdf_cli.errors import Code
from nextpdf_cli.records import EngineName

# What a shell offers for a value, by flag or else by the value's name.
_KINDS = {
    "--run-id": "run",
    "RUN_ID": "run",
    "--target": "folder",
    "--to": "folder",
    "DIR": "folder",
    "FILE": "file",
    "SPOOL": "file",
}
_CHOICES = {
    "--code": tuple(Code),
    "--engine": tuple(EngineName),
    "--sse": ("AES256", "aws:kms", "aws:kms:dsse"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter:
    # An argument has none.
    flags: tuple[str, ...] = ()
    label: str
    help: str
    # A switch has none.
    metavar: str
    setting: str | None = None
    repeats: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        return next((_CHOICES[flag] for flag in self.flags if flag in _CHOICES), ())

    @property
    def kind(self) -> str:
        names = (*self.flags, self.metavar.strip("[]."))
        return "choice" if self.choices else next((_KINDS[each] for each in names if each in _KINDS), "text")


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    # Such as ("nextpdf", "dlq", "list").
    words: tuple[str, ...]
    help: str
    synopsis: str
    examples: list[str]
    arguments: list[Parameter]
    groups: dict[str, list[Parameter]]
    children: list["Command"]

    @property
    def name(self) -> str:
        return " ".join(self.words)

    @property
    def page(self) -> str:
        return "-".join(self.words)

    @property
    def options(self) -> list[Parameter]:
        return [option for group in self.groups.values() for option in group]

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Command"]:
        return [each for each in self.walk() if not each.children]


def command_tree() -> Command:
    return _command(typer.main.get_command(app), ("nextpdf",))


def _command(command: Any, words: tuple[str, ...]) -> Command:
    return Command(
        words=words,
        help=command.help,
        synopsis=" ".join(helping.synopsis(command)),
        examples=command.epilog.splitlines(),
        arguments=[_argument(each) for each in helping.arguments_of(command)],
        groups={name: [*map(_option, group)] for name, group in helping.option_groups(command).items()},
        children=[_command(each, (*words, name)) for name, each in getattr(command, "commands", {}).items()],
    )


def _argument(argument: Any) -> Parameter:
    name = argument.metavar
    return Parameter(label=name, help=argument.help, metavar=name, repeats=argument.nargs < 0)


def _option(option: Any) -> Parameter:
    return Parameter(
        flags=(*option.opts, *option.secondary_opts),
        label=helping.label(option),
        help=option.help,
        metavar="" if option.is_flag else option.metavar,
        setting=option.name if helping.is_setting(option) else None,
        repeats=option.multiple,
    )
