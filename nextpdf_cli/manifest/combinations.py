"""Finishing fields that are each well formed, and still cannot hold."""

import re
import stringprep
import unicodedata

from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.manifest.model import Attachment, Manifest

ARCHIVAL = ("pdfa-2b", "pdfa-3b")
FACTUR_X_NAME = "factur-x.xml"
# ISO 32000-2, 7.6.4.3.3: readers cut a longer password short.
_MAX_PASSWORD_BYTES = 127
# RFC 6838, 4.2. PDF/A-3 leaves no room for parameters such as a charset.
_MIME_TYPE = re.compile(r"[A-Za-z0-9][-\w+.]{0,62}/[A-Za-z0-9][-\w+.]{0,62}", re.ASCII)


def check_combination(manifest: Manifest) -> None:
    if manifest.password is not None:
        if manifest.conformance in ARCHIVAL:
            raise _invalid("password", f"{manifest.conformance} forbids encryption")
        _check_password(manifest.password)
    if manifest.linearize and manifest.signature:
        raise _invalid("linearize", "a signature is appended to the file, which undoes linearizing")
    if manifest.attachments and manifest.conformance == "pdfa-2b":
        raise _invalid("attachments", "pdfa-2b allows only attachments that are PDF/A too; use pdfa-3b")
    names = {attachment.name.casefold() for attachment in manifest.attachments}
    if len(names) < len(manifest.attachments):
        raise _invalid("attachments", "two have the same name, ignoring case")
    for attachment in manifest.attachments:
        _check_attachment(attachment)
        if is_factur_x(attachment, manifest):
            _check_factur_x(attachment)


def is_factur_x(attachment: Attachment, manifest: Manifest) -> bool:
    return manifest.conformance == "pdfa-3b" and attachment.name == FACTUR_X_NAME


def _check_password(password: str) -> None:
    if not password:
        raise _invalid("password", "an empty one would protect nothing")
    if len(password.encode()) > _MAX_PASSWORD_BYTES:
        raise _invalid("password", f"PDF allows {_MAX_PASSWORD_BYTES} bytes of UTF-8 at most")
    # Some readers apply SASLprep to what the user types and some do not, so it must change nothing.
    tables = (stringprep.in_table_b1, stringprep.in_table_c12, stringprep.in_table_c21_c22)
    if not unicodedata.is_normalized("NFKC", password) or any(t(c) for t in tables for c in password):
        raise _invalid(
            "password", "PDF readers disagree on control or invisible characters, and on text not in NFKC"
        )


def _check_attachment(attachment: Attachment) -> None:
    name = attachment.name
    if name.strip(" .") == "" or any(c in "/\\" or unicodedata.category(c) == "Cc" for c in name):
        raise _invalid("attachments", "a name must be a file name, with no folder or control character")
    if attachment.mime_type is not None and not _MIME_TYPE.fullmatch(attachment.mime_type):
        raise _invalid("attachments", "a mime_type must look like text/csv, with no parameters")


def _check_factur_x(attachment: Attachment) -> None:
    if attachment.relationship not in (None, "Data", "Source", "Alternative"):
        raise _invalid("attachments", f"the relationship of {FACTUR_X_NAME} is Data, Source or Alternative")
    if attachment.mime_type not in (None, "text/xml", "application/xml"):
        raise _invalid("attachments", f"the mime_type of {FACTUR_X_NAME} is text/xml")


def _invalid(field: str, reason: str) -> JobError:
    return JobError(Code.MANIFEST_INVALID, f"{field}: {reason}")
