"""Order and shape in the scripts that run from the right, join, or stack."""

import ctypes

import pypdfium2
import pytest
from PIL import ImageChops

from tests.typeset.documents import pdf_of
from tests.typeset.reading import pictures


def characters(html):
    """Each character but spaces, with where it starts, as PDFium draws them."""
    found, x, y = [], ctypes.c_double(), ctypes.c_double()
    with pypdfium2.PdfDocument(pdf_of(html)) as document:
        text = document[0].get_textpage()
        for index in range(text.count_chars()):
            pypdfium2.raw.FPDFText_GetCharOrigin(text, index, x, y)
            found.append((x.value, chr(pypdfium2.raw.FPDFText_GetUnicode(text, index))))
    return [(x, character) for x, character in found if not character.isspace()]


def from_the_left(html):
    return "".join(character for _, character in sorted(characters(html)))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p dir=rtl>אב <span>12</span><span>.50</span>", "12.50בא"),
        ("<p dir=rtl>INV-<b>2026</b>-001", "INV-2026-001"),
        ("<p dir=rtl><u>אב one</u> <a href='#'>two <i>six גד</i></a> ה", "הדגonetwosixבא"),
        ("<p>a אב <b>גד</b> z", "aדגבאz"),
        ("<p>a אב 12<b>.50</b> גד z", "aדג12.50באz"),
        ("<p dir=rtl>a <span dir=ltr>b</span> <span dir=rtl>c</span>", "cba"),
        ("<p>a <bdi>אב</bdi> 3", "aבא3"),
        ("<p dir=auto>אב z", "zבא"),
        (
            "<style>@page { @top-center { content: element(head) } }</style>"
            "<p dir=rtl style='position: running(head)'>12<b>.50</b></p>&nbsp;",
            "12.50",
        ),
    ],
)
def test_tags_do_not_change_the_order_of_mixed_directions(html, expected):
    assert from_the_left(html) == expected


@pytest.mark.parametrize("direction", ["ltr", "rtl"])
@pytest.mark.parametrize("text", ["אב one two 1.5 גד, 20-30 (six) הו", "رقم ١٢٣ 45 INV-7 ر"])
def test_a_tag_around_any_word_moves_nothing(text, direction):
    words = text.split()
    expected = from_the_left(f"<p dir={direction}>{text}")
    for at, word in enumerate(words):
        tagged = " ".join([*words[:at], f"<span>{word}</span>", *words[at + 1 :]])
        assert from_the_left(f"<p dir={direction}>{tagged}") == expected, word


def test_stacked_accents_do_not_move_the_next_letter():
    plain, accented = (max(characters(f"<p style='font-size: 60px'>{text}x"))[0] for text in ("นน", "นั้น"))
    assert accented == pytest.approx(plain, abs=0.5)


@pytest.mark.parametrize(("text", "language", "other"), [("ญู ฐุ ปี่", "th", "qaa"), ("रुपये हृदय", "mr", "hi")])
def test_vowels_fit_their_consonants_in_every_language_of_a_script(text, language, other):
    [one], [two] = (pictures(pdf_of(f"<h1 lang={lang}>{text}")) for lang in (language, other))
    assert ImageChops.difference(one, two).getbbox() is None


@pytest.mark.parametrize("parting", ["margin-right: 1px", "padding-right: 1px", "vertical-align: 1px"])
def test_arabic_letters_do_not_join_across_an_edge_that_parts_them(parting):
    def left_end(between):
        return min(characters(f"<p dir=rtl style='font-size: 50px'>علي{between}<i style='{parting}'>حسن"))[0]

    # U+200C keeps two letters apart, and U+200D joins the first, which makes it narrower.
    assert left_end("") == pytest.approx(left_end("\u200c"), abs=0.2)
    assert left_end("") < left_end("\u200d") - 5


def test_a_bookmark_has_nothing_of_what_joins_its_letters():
    with pypdfium2.PdfDocument(pdf_of("<h1>ب<u>مبلغ</u></h1>")) as document:
        assert [mark.get_title() for mark in document.get_toc()] == ["بمبلغ"]
