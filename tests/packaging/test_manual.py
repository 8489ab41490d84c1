"""`--help`, `--version` and the man pages, as a user reads them."""

import os
import re
import subprocess
from importlib.metadata import version

import pytest

from docs.generator.commands import command_tree
from nextpdf_cli.manifest.read import FIELDS
from tests.docs.pages import REPOSITORY, text_of
from tests.needs import need_program

each_command = pytest.mark.parametrize("command", list(command_tree().walk()), ids=lambda each: each.page)


def read_with_man(name):
    result = subprocess.run(
        [need_program("man"), "-M", REPOSITORY / "man", name],
        env=os.environ | {"MANWIDTH": "80", "MANROFFOPT": "-wmac", "LC_ALL": "C"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return re.sub(".\b", "", result.stdout)


@each_command
def test_help_fits_80_columns_and_has_every_option_and_example(command, nextpdf):
    text = nextpdf(*command.words[1:], "--help", env={"COLUMNS": "80"}).stdout
    assert max(map(len, text.splitlines())) <= 80
    for expected in (*command.examples, *(each.label for each in command.options)):
        assert f"\n  {expected}" in text
    assert all(f"\n{group}:\n" in text for group in command.groups)


@each_command
def test_the_man_page_has_every_option_and_example(command):
    text = read_with_man(command.page)
    for expected in (*command.examples, *(each.label for each in command.options)):
        assert expected in text
    sections = {"NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXIT STATUS", "EXAMPLES", "SEE ALSO"}
    if any(each.setting for each in command.options):
        sections |= {"ENVIRONMENT", "FILES"}
    assert sections <= set(text.splitlines())
    assert max(map(len, text.splitlines())) <= 80


def test_the_manifests_page_has_every_field():
    text = read_with_man("nextpdf-manifest")
    assert set(FIELDS) <= {line.strip() for line in text.splitlines()}


def test_version_names_the_rendering_libraries_and_is_in_the_changelog(nextpdf):
    text = nextpdf("--version").stdout
    assert text.startswith(f"nextpdf {version('nextpdf-cli')}\n")
    assert all(f"{name} {version(name)}" in text for name in ("reportlab", "weasyprint", "jinja2", "babel"))
    assert f"\n## {version('nextpdf-cli')}\n" in text_of("CHANGELOG.md")
