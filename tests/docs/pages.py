"""Reading the Markdown pages. docs/architecture.md describes the convention for their blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

REPOSITORY = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in REPOSITORY.glob("docs/*.md"))]


@dataclass(frozen=True)
class Block:
    language: str
    file: str | None
    text: str


def text_of(page):
    return (REPOSITORY / page).read_text("utf-8")


def tokens_of(page):
    for token in MarkdownIt().enable("table").parse(text_of(page)):
        yield token
        yield from token.children or ()


def blocks_of(page):
    for token in tokens_of(page):
        if token.type == "fence":
            language, _, file = token.info.partition(" file=")
            yield Block(language, file or None, token.content)


def headings_of(page):
    """As GitHub makes their anchors."""
    prose = re.sub(r"(?ms)^```.*?^```", "", text_of(page))
    return {
        re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", prose)
    }


def first_cells(page, heading):
    """The code in the first column of the tables under a heading."""
    section = re.search(rf"(?ms)^#+ {heading}\n(.*?)(?=^#|\Z)", text_of(page))[1]
    return [name for cell in re.findall(r"(?m)^\| (.*?) \|", section) for name in re.findall("`(.*?)`", cell)]
