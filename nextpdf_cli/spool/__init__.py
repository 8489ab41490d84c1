"""Spools in, numbered lines out, each with the identity of the input up to it."""

from nextpdf_cli.spool.files import STDIN, check_spools, remembered_spools
from nextpdf_cli.spool.stream import Stream, as_expected

__all__ = ["STDIN", "Stream", "as_expected", "check_spools", "remembered_spools"]
