"""The man pages and the reference, as Markdown."""

import re
import textwrap
import tomllib
from typing import Any

from docs.generator.commands import Command
from docs.generator.templating import HERE, REPOSITORY, templates
from nextpdf_cli.errors import Code
from nextpdf_cli.settings import OPTIONS


def man_pages(root: Command) -> dict[str, str]:
    page, facts = templates.get_template("command.md.j2"), _facts(root)
    pages = {f"{each.page}.1": page.render(facts, command=each) for each in root.walk()}
    title, _, manifests = _doc("manifests.md").partition("\n")
    assert title.startswith("# ")
    pages["nextpdf-manifest.5"] = templates.get_template("manifest.md.j2").render(facts, body=manifests)
    return pages


def reference(root: Command) -> str:
    return templates.get_template("reference.md.j2").render(_facts(root))


def _facts(root: Command) -> dict[str, Any]:
    options = [option for command in root.walk() for option in command.options if option.setting]
    # `run` and others state a default where `resume` leaves it out.
    settings = {each.setting: each for each in sorted(options, key=lambda each: len(each.help))}
    return {
        "root": root,
        "prose": tomllib.loads((HERE / "prose.toml").read_text("utf-8")),
        "exit_codes": dict(re.findall(r"^\| (\d[\d, ]*) \| (.*?) \|", _doc("runbook.md"), re.M)),
        "codes": list(Code),
        "settings": [(settings[name], option) for name, option in OPTIONS.items()],
        "cell": _cell,
        "wrapped": lambda text: textwrap.fill(text, 120, break_on_hyphens=False, break_long_words=False),
    }


def _doc(name: str) -> str:
    return (REPOSITORY / "docs" / name).read_text("utf-8")


def _cell(text: str) -> str:
    """Plain text as a table's cell."""
    return re.sub(r"[|*<~]", r"\\\g<0>", text)
