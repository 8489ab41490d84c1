"""Tiny fonts made for a test: every character is a square of a chosen width."""

import io

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen


def square_font(family, characters, advance=1000, weight=400, flavor=None):
    names = {ord(character): f"uni{ord(character):04X}" for character in sorted({" ", *characters})}
    order = [".notdef", *names.values()]
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(order)
    builder.setupCharacterMap(names)
    builder.setupGlyf({name: _square(0 if name == "uni0020" else advance) for name in order})
    builder.setupHorizontalMetrics(dict.fromkeys(order, (advance, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family.replace(" ", "")})
    builder.setupOS2(usWeightClass=weight, fsType=0, sTypoAscender=800, sTypoDescender=-200)
    builder.setupPost()
    builder.font.flavor = flavor
    builder.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _square(advance):
    pen = TTGlyphPen(None)
    if advance:
        pen.moveTo((50, 0))
        for point in ((50, 700), (advance - 50, 700), (advance - 50, 0)):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()
