"""Where fonts come from, on both engines."""

import pytest

from nextpdf_cli.errors import Stop
from tests.render.fontfiles import collection, picture_font, square_font
from tests.render.jobs import ENGINES, job, refusal, renderer
from tests.typeset.reading import font_names, pictures, text_of, widths_in_em

pytestmark = pytest.mark.parametrize("engine", ENGINES)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "fonts").mkdir()
    return tmp_path


@pytest.mark.parametrize("text", ["ใบแจ้งหนี้", "فاتورة ضريبية", "חשבונית", "बीजक क्षत्रिय"])
def test_other_scripts_need_no_set_up(engine, text):
    names = font_names(renderer(engine).render(job(f"<p>{text}")).data)
    assert {name.partition("-")[0] for name in names} <= {"FiraGO", "Arimo"}


def test_a_missing_glyph_names_the_character_and_the_folder_and_a_font_there_cures_it(engine, tmp_path):
    render, manifest = renderer(engine, tmp_path).render, job("<p>a 請")
    detail = refusal(render, manifest)
    assert "U+8ACB" in detail and "fonts/" in detail
    (tmp_path / "fonts" / "deep").mkdir(parents=True)
    (tmp_path / "fonts" / "deep" / "han.ttf").write_bytes(square_font("Han", "請"))
    (tmp_path / "fonts" / "OFL.txt").write_text("not a font")
    assert text_of(render(manifest).data) == "a 請"


def test_cjk_comes_from_a_collection_or_a_woff(engine, folder):
    (folder / "fonts" / "ko.woff2").write_bytes(square_font("Ko", "한", flavor="woff2"))
    both = collection(square_font("One", "請"), square_font("Two", "請書", 500))
    (folder / "fonts" / "han.ttc").write_bytes(both)
    pdf = renderer(engine, folder).render(job("<p>請<p>書<p>한<p style='font-family: Two'>請")).data
    assert (text_of(pdf), widths_in_em(pdf)) == ("請 書 한 請", [1, 0.5, 1, 0.5])


def test_colour_emoji_have_the_size_of_their_text_and_beat_the_black_symbols(engine, folder):
    (folder / "fonts" / "emoji.ttf").write_bytes(picture_font("Pictures", "👍"))
    page = pictures(renderer(engine, folder).render(job("<p style='font-size: 20pt'>👍")).data, scale=1)[0]
    red = sum(count for count, colour in page.getcolors() if colour == (255, 0, 0))
    assert 18**2 <= red <= 22**2


def test_a_damaged_font_in_the_folder_stops_the_run(engine, folder):
    (folder / "fonts" / "cut.ttf").write_bytes(square_font("Cut", "a")[:-40])
    with pytest.raises(Stop, match=r"fonts/cut\.ttf"):
        renderer(engine, folder).render(job("<p>a"))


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


def test_a_missing_font_face_is_refused_if_text_asks_for_it(engine, tmp_path):
    render = renderer(engine, tmp_path).render
    rule = "<style>@font-face { font-family: Brand; src: url(brand.ttf) }</style>"
    assert "brand.ttf" in refusal(render, job(rule + "<p style='font-family: Brand, serif'>a"))
    assert text_of(render(job(rule + "<p>a")).data) == "a"


def test_a_font_split_by_unicode_range_draws_from_each_part(engine, tmp_path):
    rules = ""
    for name, text, advance, span in (("a", "aя", 1000, "U+0-7F"), ("b", "aя", 2000, "U+400-4FF")):
        (tmp_path / f"{name}.ttf").write_bytes(square_font("Part", text, advance))
        rules += f"@font-face {{ font-family: Part; src: url({name}.ttf); unicode-range: {span} }}"
    html = f"<style>{rules} p {{ font-family: Part }}</style><p>a<p>я"
    pdf = renderer(engine, tmp_path).render(job(html)).data
    assert widths_in_em(pdf) == [1, 2]


def test_decomposed_accents_give_the_same_bytes_as_composed_ones(engine):
    render = renderer(engine).render
    pdfs = [
        render(job("<p>{{ name }}", {"name": name})).data
        for name in ("Hằng Zoé", "Ha\u0306\u0300ng Zoe\u0301")
    ]
    assert pdfs[0] == pdfs[1]


@pytest.mark.parametrize("before", [4092, 4093, 4094])
def test_an_accent_is_composed_wherever_it_stands_in_a_long_page(engine, before):
    render = renderer(engine).render
    pdfs = [render(job(f"<!--{'-' * (before - 7)}-->{name} and more")).data for name in ("Zoé", "Zoe\u0301")]
    assert pdfs[0] == pdfs[1]


def test_a_combining_stroke_does_not_fuse_with_markup(engine):
    assert "word" in text_of(renderer(engine).render(job("<p>{{ x }}</p>", {"x": "\u0338 word"})).data)
