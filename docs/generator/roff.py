"""Markdown in, man(7) out: as much of each as our pages use."""

import re
import tomllib
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from docs.generator.templating import REPOSITORY

_ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
_FONTS = {"strong": "B", "em": "I"}


def man_page(file_name: str, markdown: str) -> str:
    name, section = file_name.split(".")
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    lines = [
        r".\" Made by `make generate`. Edit the help texts or docs/generator instead.",
        f'.TH {_escaped(name.upper())} {section} "" "nextpdf {version}" "nextpdf manual"',
        # Neither split an option across lines, nor stretch the spaces around it.
        ".nr HY 0",
        ".nh",
        ".ad l",
    ]
    for node in Node(MarkdownIt().enable("table").parse(markdown)).children:
        lines += _block(node)
    return re.sub(r"(?m)^(\.S[HS] .*\n)\.PP\n", r"\1", "\n".join(lines) + "\n")


def _block(node: Node) -> Iterator[str]:
    match node.type:
        case "heading" if node.tag == "h2":
            yield f".SH {_escaped(node.children[0].content.upper())}"
        case "heading":
            yield f".SS {_text(node)}"
        case "paragraph":
            yield from (".PP", _text(node))
        case "fence":
            lines = (re.sub(r"^\.", r"\\&.", _escaped(line)) for line in node.content.splitlines())
            yield from (".PP", ".RS 2", ".EX", *lines, ".EE", ".RE")
        case "bullet_list":
            for item in node.children:
                yield from (r".IP \(bu 2", _text(item))
        case "table":
            yield from _table(node)
        case _:
            raise ValueError(f"A man page cannot show Markdown's {node.type}.")


def _table(node: Node) -> Iterator[str]:
    """A terminal is too narrow for columns of prose, so each row is a paragraph under its first cell."""
    for row in node.children[1].children:
        tag, *cells = map(_text, row.children)
        yield from (".TP 4", tag, "\n.br\n".join(filter(None, cells)))


def _text(node: Node) -> str:
    return re.sub(r"(?m)^\.", r"\\&.", _inline(node))


def _inline(node: Node) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            return _escaped(node.content)
        case "code_inline":
            return rf"\fB{_escaped(node.content)}\fR"
        case "softbreak":
            return "\n"
        case "strong" | "em":
            return rf"\f{_FONTS[node.type]}{inner}\fR"
        case "link" if page := str(node.attrs["href"]).partition("#")[0]:
            return f"{inner} ({_escaped(page)})"
        case "html_inline":
            raise ValueError(f"A man page cannot show the HTML {node.content}.")
    return inner


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(each, each if each.isascii() else rf"\[u{ord(each):04X}]") for each in text)
