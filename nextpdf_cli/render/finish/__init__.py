"""Steps on a rendered document's bytes: watermark, attachments, PDF/A, linearizing, password, signature.

Importing this package is cheap. Each step loads its libraries when a job first asks for it.
"""

from nextpdf_cli.render.finish.accessible import check_accessible
from nextpdf_cli.render.finish.finisher import Finisher
from nextpdf_cli.render.finish.preflight import check_settings

__all__ = ["Finisher", "check_accessible", "check_settings"]
