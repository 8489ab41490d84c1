"""What PDF/UA-1 (ISO 14289-1) needs and only the author can give."""

from nextpdf_cli.errors import Code, JobError


def check_accessible(html: str) -> None:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    title = tree.css_first("title:not(svg title)")
    if title is None or not title.text().strip():
        raise refused("a <title>")
    for image in tree.css("img"):
        if not (image.attributes.get("alt") or "").strip():
            source = (image.attributes.get("src") or "")[:80]
            raise refused(f"alt text on the image {source!r}; make a decorative one a CSS background")


def refused(what: str) -> JobError:
    return JobError(Code.RENDER_EXCEPTION, f"pdfua-1 needs {what}")
