"""Tiny fonts made for a test: every character is a square of a chosen width."""

import io
from struct import pack

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from PIL import Image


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


def picture_font(family, character):
    """As colour emoji come: no outlines, and a PNG for one size, here red and 100 px."""
    font = TTFont(io.BytesIO(square_font(family, character)), recalcBBoxes=False)
    Image.new("RGBA", (100, 100), "red").save(png := io.BytesIO(), "PNG")
    picture = pack(">BBbbBI", 100, 100, 0, 80, 100, len(png.getvalue())) + png.getvalue()
    glyph, line = font.getGlyphID(f"uni{ord(character):04X}"), pack(">bbB9x", 80, -20, 100)
    index = pack(">HHI HHI II", glyph, glyph, 8, 1, 17, 4, 0, len(picture))
    size = pack(">4I", 56, len(index), 1, 0) + line * 2 + pack(">HH4B", glyph, glyph, 100, 100, 32, 1)
    for tag, data in (("CBDT", picture), ("CBLC", pack(">I", 1) + size + index)):
        font[tag] = DefaultTable(tag)
        font[tag].data = pack(">HH", 3, 0) + data
    del font["glyf"], font["loca"]
    font.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _square(advance):
    pen = TTGlyphPen(None)
    if advance:
        pen.moveTo((50, 0))
        for point in ((50, 700), (advance - 50, 700), (advance - 50, 0)):
            pen.lineTo(point)
        pen.closePath()
    return pen.glyph()
