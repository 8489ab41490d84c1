"""What an engine takes and what it gives back."""

import base64
import binascii
import hashlib
import posixpath
import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING
from urllib.parse import unquote, unquote_to_bytes

from nextpdf_cli.assets import Asset, Assets
from nextpdf_cli.errors import Code, JobError

if TYPE_CHECKING:
    from nextpdf_cli.render.fonts import FontBook

_MAX_URL_CHARS = 4096
_NOT_LOCAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")


@dataclass(frozen=True, slots=True)
class Pdf:
    data: bytes = field(repr=False)
    page_count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class HtmlSource:
    html: str = field(repr=False)
    # The document's folder under the templates folder; "" is that folder itself.
    base: str = ""
    # The PDF's language, and that of text with no `lang` attribute over it.
    language: str = "en"
    assets: Assets
    fonts: "FontBook"
    conformance: str | None = None

    def resolve(self, url: str, base: str | None = None) -> str:
        """The path that a URL names, seen from the folder `base`. A `data:` URL stays as it is."""
        url = url.strip()
        return url if _is_data(url) else _path_of(url, self.base if base is None else base)

    def load(self, url: str, base: str | None = None) -> Asset:
        """The file that a URL names. For a `data:` URL, the path is `data:` and its media type."""
        path = self.resolve(url, base)
        return _decode_data_url(path) if _is_data(path) else self.assets.load(path)


@cache
def default_css() -> str:
    """The stylesheet that both engines put above the user agent's and below everything of the author's."""
    return files(__package__).joinpath("default.css").read_text("utf-8")


def _is_data(url: str) -> bool:
    return url[:5].lower() == "data:"


@lru_cache(maxsize=256)
def _path_of(url: str, base: str) -> str:
    if _NOT_LOCAL.match(url):
        raise JobError(
            Code.RENDER_EXCEPTION,
            f"the address {url[:200]!r} is refused: a document reads only from the templates folder; "
            "copy the file there and name it by a relative path",
        )
    if len(url) > _MAX_URL_CHARS:
        raise JobError(Code.RENDER_EXCEPTION, f"the address {url[:40]!r}… is too long to name a file")
    name = unquote(url.partition("#")[0].partition("?")[0])
    if not name:
        raise JobError(Code.RENDER_EXCEPTION, "the document names a file by an empty address")
    path = posixpath.normpath(posixpath.join(base, name)).lstrip("/")
    if path == ".." or path.startswith("../"):
        raise JobError(Code.RENDER_EXCEPTION, f"the file {url[:200]!r} lies outside the templates folder")
    # Without the prefix, a file called `data:x` would read as a URL.
    return f"./{path}" if _is_data(path) else path


def _decode_data_url(url: str) -> Asset:
    header, comma, body = url[5:].partition(",")
    try:
        if not comma:
            raise binascii.Error
        data = unquote_to_bytes(body)
        if header.rstrip().lower().endswith(";base64"):
            data = base64.b64decode(b"".join(data.split()).rstrip(b"=") + b"==")
    except binascii.Error:
        raise JobError(Code.RENDER_EXCEPTION, f"the address {url[:40]!r}… is a damaged data: URL") from None
    media_type = header.partition(";")[0].strip().lower()[:100]
    return Asset(f"data:{media_type}", data, hashlib.sha256(data).hexdigest())
