"""One line of a spool in, one valid manifest out."""

from nextpdf_cli.manifest.decode import MAX_LINE_BYTES, InvalidManifest, canonical, decode, is_json
from nextpdf_cli.manifest.model import Attachment, Input, Manifest, Output, Signature
from nextpdf_cli.manifest.read import read_manifest, salvage

__all__ = [
    "MAX_LINE_BYTES",
    "Attachment",
    "Input",
    "InvalidManifest",
    "Manifest",
    "Output",
    "Signature",
    "canonical",
    "decode",
    "is_json",
    "parse_manifest",
    "read_manifest",
    "salvage",
]


def parse_manifest(line: bytes) -> Manifest:
    return read_manifest(decode(line))
