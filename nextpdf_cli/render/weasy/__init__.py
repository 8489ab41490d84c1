"""The second engine: any HTML and CSS that WeasyPrint knows, made deterministic, confined and strict."""

import os
import warnings
from contextlib import redirect_stdout
from functools import cache
from importlib.resources import files
from io import StringIO

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.render.process import prepare_process
from nextpdf_cli.render.source import HtmlSource, Pdf


def render_html(source: HtmlSource) -> Pdf:
    if not is_available():
        raise missing_pango()
    from nextpdf_cli.render.weasy.document import render

    return render(source)


def missing_pango(reason: str | None = None) -> JobError:
    return JobError(
        Code.ENGINE_UNSUPPORTED,
        f"this document needs WeasyPrint{f' (for {reason})' if reason else ''}, which cannot load Pango; "
        "install it with `apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, "
        "Ubuntu), `dnf install pango` (Fedora) or `brew install pango` (macOS)",
    )


@cache
def is_available() -> bool:
    """Load WeasyPrint, which takes about a second, and say whether its system libraries are there."""
    prepare_process()
    os.environ["FONTCONFIG_FILE"] = str(files(__package__) / "fonts.conf")
    os.environ.pop("FONTCONFIG_SYSROOT", None)
    try:
        # It prints advice if Pango is missing, and warns that the configuration has no fonts.
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint  # noqa: F401
    except OSError as error:
        if error.errno is not None:
            raise
        return False
    finally:
        from PIL import ImageFile

        # WeasyPrint turns this on for the whole process, and half an image would then pass for a whole one.
        ImageFile.LOAD_TRUNCATED_IMAGES = False
    return True
