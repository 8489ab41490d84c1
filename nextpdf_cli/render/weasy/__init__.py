"""The other engine, for templates that were written for it: WeasyPrint, made confined, repeatable and
strict."""

import os
import warnings
from contextlib import redirect_stdout
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from io import StringIO

from nextpdf_cli.errors import Code, JobError, Stop, how_to_install
from nextpdf_cli.render.process import prepare_process
from nextpdf_cli.typeset.display import Page, Tag
from nextpdf_cli.typeset.pdf.claims import ACCESSIBLE
from nextpdf_cli.typeset.pdf.writer import Output
from nextpdf_cli.typeset.steps import at_once
from nextpdf_cli.typeset.typesetter import Source, Typeset, Typesetter

_NO_PANGO = (
    "which cannot load Pango; install it with `apt-get install libpango-1.0-0 libpangoft2-1.0-0 "
    "libharfbuzz-subset0` (Debian, Ubuntu), `dnf install pango` (Fedora) or `brew install pango` (macOS)"
)


def render(source: Source, output: Output, typesetter: Typesetter, reason: str | None) -> tuple[bytes, int]:
    """The file, and how many pages the HTML fills. `reason` is the feature that the typesetter lacks,
    or None if every job comes here."""
    if lacking := lack():
        if reason is None:
            raise Stop(f"--engine weasyprint needs WeasyPrint, {lacking}")
        raise JobError(Code.ENGINE_UNSUPPORTED, f"this document needs WeasyPrint (for {reason}), {lacking}")
    from nextpdf_cli.render.weasy.document import lay_out
    from nextpdf_cli.render.weasy.finishing import finished

    def write(pages: list[Page], own: Output) -> bytes:
        tags = Tag("Document") if ACCESSIBLE in own.conformance else None
        return at_once(typesetter.write(Typeset(pages, {}, source.language, tags, {}), own))

    data, page_count = lay_out(source, typesetter.library, output)
    return finished(data, output, write), page_count


@cache
def lack() -> str:
    """Loads WeasyPrint, which takes about a second, and says what keeps it from working, if anything does."""
    if not find_spec("weasyprint"):
        return f"which is not installed. {how_to_install('weasyprint')}"
    prepare_process()
    # 2000-01-01. WeasyPrint and fontTools would otherwise read the clock.
    os.environ["SOURCE_DATE_EPOCH"] = "946684800"
    os.environ["FONTCONFIG_FILE"] = str(files(__package__) / "fonts.conf")
    os.environ.pop("FONTCONFIG_SYSROOT", None)
    try:
        # It prints advice if Pango is missing, and warns that the configuration has no fonts.
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint  # noqa: F401
    except OSError as error:
        if error.errno is not None:
            raise
        return _NO_PANGO
    finally:
        from PIL import ImageFile

        # WeasyPrint turns this on for the whole process, and half an image would then pass for a whole one.
        ImageFile.LOAD_TRUNCATED_IMAGES = False
    return ""
