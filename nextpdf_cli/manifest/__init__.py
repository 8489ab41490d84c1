"""One line of a spool in, one valid manifest out."""

from nextpdf_cli.manifest.model import Attachment, Input, Manifest, Output, Signature

__all__ = ["Attachment", "Input", "Manifest", "Output", "Signature"]
