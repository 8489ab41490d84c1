"""Makes man/, completions/ and docs/reference.md from the Typer app. `make generate` runs it.

It is not part of the installed package. `prose.toml` holds what `--help` has no room for.
"""

from docs.generator import completions, pages, roff
from docs.generator.commands import command_tree


def generated_files() -> dict[str, str]:
    """The text of each file, by its path in the repository."""
    root = command_tree()
    manual = pages.man_pages(root)
    return {
        **{f"man/man{name[-1]}/{name}": roff.man_page(name, markdown) for name, markdown in manual.items()},
        **{f"completions/{name}": text for name, text in completions.scripts(root).items()},
        "docs/reference.md": pages.reference(root),
    }
