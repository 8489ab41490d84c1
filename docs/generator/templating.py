"""The templates beside this file. Their tags are <% %>, << >> and <# #>, since shells use braces."""

from pathlib import Path

import jinja2

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[1]

templates = jinja2.Environment(
    "<%", "%>", "<<", ">>", "<#", "#>",
    loader=jinja2.FileSystemLoader(HERE / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)  # fmt: skip
