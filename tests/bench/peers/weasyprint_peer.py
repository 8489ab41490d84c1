"""WeasyPrint with one font configuration, one parsed stylesheet and an image cache for each worker."""

import os

from tests.bench.peers.common import TEMPLATES, html_without_css


def renderer(fonts):
    os.environ["FONTCONFIG_FILE"] = str(fonts / "fonts.conf")
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration

    configuration, images = FontConfiguration(), {}
    sheet = weasyprint.CSS(TEMPLATES / "business.css", font_config=configuration)

    def render(manifest):
        document = weasyprint.HTML(string=html_without_css(manifest), base_url=f"{TEMPLATES}/")
        return document.write_pdf(
            stylesheets=[sheet], font_config=configuration, cache=images, presentational_hints=True
        )

    return render
