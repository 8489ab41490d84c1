"""Signers, as the config file names them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Signer:
    key_file: Path
