"""fullbleed with one engine for each worker, its fonts and image registered once."""

import fullbleed

from tests.bench.peers.common import TEMPLATES, html_without_css


def renderer(fonts):
    engine = fullbleed.PdfEngine(font_files=[str(path) for path in sorted(fonts.glob("*.ttf"))])
    bundle = fullbleed.AssetBundle()
    bundle.add_file(str(TEMPLATES / "logo.png"), "image", name="logo.png")
    engine.register_bundle(bundle)
    css = (TEMPLATES / "business.css").read_text().replace("sans-serif", '"Noto Sans"')
    return lambda manifest: engine.render_pdf(html_without_css(manifest), css)
