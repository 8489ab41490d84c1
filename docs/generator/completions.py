"""The completion scripts. Only run ids are looked up when Tab is pressed."""

import re

from docs.generator.commands import Command
from docs.generator.templating import templates


def scripts(root: Command) -> dict[str, str]:
    return {
        name: templates.get_template(f"{name}.j2").render(root=root, brief=_brief)
        for name in ("nextpdf.bash", "_nextpdf", "nextpdf.fish")
    }


def _brief(help_text: str) -> str:
    """The first sentence, with nothing that would end a shell's quotes or zsh's brackets."""
    sentence = help_text.partition(". ")[0].removesuffix(".")
    return re.sub(r'[][\\"$`]', "", sentence)
