import ctypes

import pypdfium2
import pytest
from fontTools.ttLib import TTCollection, TTFont

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import Stop
from nextpdf_cli.render.fonts import ALIASES, FontBook
from tests.render.fontfiles import picture_font, square_font
from tests.render.jobs import ENGINES, job, refusal, renderer
from tests.render.oracle import images, text_of, weasy_pdf, words


def fonts_by_character(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            text, name = page.get_textpage(), ctypes.create_string_buffer(200)
            for index in range(text.count_chars()):
                if not chr(pypdfium2.raw.FPDFText_GetUnicode(text, index)).isspace():
                    pypdfium2.raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
                    yield name.value.decode().rpartition("+")[2]


def widths_in_em(pdf):
    return [round((word.right - word.left) / word.size, 2) for word in words(pdf)[0]]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "fonts").mkdir()
    return tmp_path


def test_weasyprint_chooses_the_face_that_the_book_does(folder):
    (folder / "fonts" / "han.ttf").write_bytes(square_font("Han", "請a"))
    book = FontBook(Assets(folder))
    lists = [
        ["Unknown"],
        ["Unknown", "TIMES new roman"],
        ["serif", "monospace"],
        ["Han", "serif"],
        ["FiraGO"],
    ]
    cases = [([name], 400, "normal", "a") for name in ALIASES if name not in ("sans", "system-ui")]
    cases += [
        (families, weight, style, character)
        for families in [*lists, ["monospace"], ["system-ui"]]
        for weight, style in ((300, "normal"), (500, "oblique"), (600, "normal"), (900, "italic"))
        for character in "aαЖ₹→◦★א請"
    ]
    html = "".join(
        f"""<div style="font: {style} {weight} 8px {", ".join(map(repr, families))}">{character}</div>"""
        for families, weight, style, character in cases
    )
    for case, name in zip(cases, fonts_by_character(weasy_pdf(html, folder)), strict=True):
        face = next(face for face in book.chain(*case[:3]) if ord(case[3]) in face.codepoints)
        expected = face.families[0] + " Bold" * (face.weight == 700) + " Italic" * (face.style == "italic")
        assert name.replace("-", " ") == expected, case


@pytest.mark.parametrize("text", ["ใบแจ้งหนี้", "فاتورة ضريبية", "חשבונית", "बीजक क्षत्रिय"])
def test_other_scripts_need_no_set_up(text):
    renderer("weasyprint")
    document = renderer().render(job(f"<p>{text}"))
    assert document.engine == "weasyprint"
    assert set(fonts_by_character(document.data)) == {"FiraGO"}


def test_arabic_is_joined_and_hebrew_runs_from_the_right():
    joined, apart = widths_in_em(weasy_pdf("<p>ببب<p>ب"))
    assert joined < 2 * apart
    assert text_of(weasy_pdf("<p>אבג")) == "גבא"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_missing_glyph_names_the_character_and_the_folder_and_a_font_there_cures_it(engine, tmp_path):
    render, manifest = renderer(engine, tmp_path).render, job("<p>a 請")
    detail = refusal(render, manifest)
    assert "U+8ACB" in detail and "fonts/" in detail
    (tmp_path / "fonts" / "deep").mkdir(parents=True)
    (tmp_path / "fonts" / "deep" / "han.ttf").write_bytes(square_font("Han", "請"))
    (tmp_path / "fonts" / "OFL.txt").write_text("not a font")
    assert text_of(render(manifest).data) == "a 請"


def test_cjk_comes_from_a_collection_or_a_woff(folder):
    (folder / "fonts" / "ko.woff2").write_bytes(square_font("Ko", "한", flavor="woff2"))
    collection = TTCollection()
    for family, text, advance in (("One", "請", 1000), ("Two", "請書", 500)):
        (folder / "part.ttf").write_bytes(square_font(family, text, advance))
        with TTFont(folder / "part.ttf", lazy=False) as font:
            collection.fonts.append(font.ensureDecompiled() or font)
    collection.save(folder / "fonts" / "han.ttc")
    pdf = weasy_pdf("<p>請<p>書<p>한<p style='font-family: Two'>請", folder)
    assert (text_of(pdf), widths_in_em(pdf)) == ("請 書 한 請", [1, 0.5, 1, 0.5])


def test_colour_emoji_have_the_size_of_their_text_and_beat_the_black_symbols(folder):
    (folder / "fonts" / "emoji.ttf").write_bytes(picture_font("Pictures", "👍"))
    page = images(weasy_pdf("<p style='font-size: 20pt'>👍", folder), scale=1)[0]
    red = sum(count for count, colour in page.getcolors() if colour == (255, 0, 0))
    assert 18**2 <= red <= 22**2


def test_a_damaged_font_in_the_folder_stops_the_run(folder):
    (folder / "fonts" / "cut.ttf").write_bytes(square_font("Cut", "a")[:-40])
    with pytest.raises(Stop, match=r"fonts/cut\.ttf"):
        renderer("auto", folder).render(job("<p>a"))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("family", ["Brand", "Arial", "Noto Sans"])
def test_font_face_beats_our_fonts_and_does_not_outlive_its_document(engine, family, tmp_path):
    render = renderer(engine, tmp_path).render
    text = f"<p style=\"font-family: '{family}'\">ii"
    before = render(job(text)).data
    for advance in (1000, 2000):
        (tmp_path / "brand.ttf").write_bytes(square_font("Square", "i", advance))
        rule = f"<style>@font-face {{ font-family: '{family}'; src: url(no.woff2), url(brand.ttf) }}</style>"
        assert widths_in_em(render(job(rule + text)).data) == [advance / 500]
    assert render(job(text)).data == before


@pytest.mark.parametrize("engine", ENGINES)
def test_a_missing_font_face_is_refused_if_text_asks_for_it(engine, tmp_path):
    render = renderer(engine, tmp_path).render
    rule = "<style>@font-face { font-family: Brand; src: url(brand.ttf) }</style>"
    assert "brand.ttf" in refusal(render, job(rule + "<p style='font-family: Brand, serif'>a"))
    assert text_of(render(job(rule + "<p>a")).data) == "a"


def test_a_font_split_by_unicode_range_draws_from_each_part(tmp_path):
    rules = ""
    for name, text, advance, span in (("a", "aя", 1000, "U+0-7F"), ("b", "aя", 2000, "U+400-4FF")):
        (tmp_path / f"{name}.ttf").write_bytes(square_font("Part", text, advance))
        rules += f"@font-face {{ font-family: Part; src: url({name}.ttf); unicode-range: {span} }}"
    pdf = weasy_pdf(f"<style>{rules} p {{ font-family: Part }}</style><p>a<p>я", tmp_path)
    assert widths_in_em(pdf) == [1, 2]
    assert len(set(fonts_by_character(pdf))) == 2


@pytest.mark.parametrize("engine", ENGINES)
def test_decomposed_accents_give_the_same_bytes_as_composed_ones(engine):
    render = renderer(engine).render
    pdfs = [
        render(job("<p>{{ name }}", {"name": name})).data
        for name in ("Hằng Zoé", "Ha\u0306\u0300ng Zoe\u0301")
    ]
    assert pdfs[0] == pdfs[1]


def test_a_combining_stroke_does_not_fuse_with_markup():
    assert "word" in text_of(renderer("weasyprint").render(job("<p>{{ x }}</p>", {"x": "\u0338 word"})).data)
