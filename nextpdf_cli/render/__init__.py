"""Manifest in, bytes out: a template makes HTML, an engine makes a PDF of it, and finishing steps follow.

Importing this package is cheap. Libraries load at the first render, or in `Renderer.warm_up`.
"""

from nextpdf_cli.render.renderer import Renderer, library_versions

__all__ = ["Renderer", "library_versions"]
