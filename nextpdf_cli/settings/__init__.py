"""Settings, and where they come from: a flag, the run's memory, the environment, the config file."""

from nextpdf_cli.settings.options import OPTIONS, Option, Settings
from nextpdf_cli.settings.sources import Sources

__all__ = ["OPTIONS", "Option", "Settings", "Sources"]
