"""What is copied from a PDF, or searched for in it, is what the document said."""

import re
import unicodedata
from contextlib import closing

import pypdfium2
import pytest

from tests.render.fontfiles import japanese_font, picture_font
from tests.typeset.documents import pdf_of
from tests.typeset.reading import copied_by_pdfium, copied_by_poppler

TEXTS = {
    "kerned": "AVATAR To Yvonne, 1,234.50 €",
    "ligatures": "<span style='font-family: system-ui'>office waffle fjord</span>",
    "spaced": "<span style='letter-spacing: 1px'>Total due today</span>",
    "justified": "<div style='text-align-last: justify; width: 130px'>Total due today</div>",
    "small caps": "<span style='font-variant: small-caps'>Total Due</span>",
    "real small caps": "<span style='font: small-caps 16px system-ui'>Total Due</span>",
    "serif": "<span style='font-family: serif'>Żółć office Wij</span> <code>il1 WM</code>",
    "marks": "Nguyễn Hằng ẹ̀ q̃ Ελένη Дмитро́",
    "Arabic": "فاتورة ضريبية للعميل",
    "Arabic ligatures": "السلام عبدالله الإجمالي",
    "Arabic marks": "مُحَمَّد شكراً",
    "Arabic across tags": "ف<b>ات</b>و<u>رة</u> ب<span style='color: red'>مبل</span>غ",
    "Persian": "صورتحساب پرداخت",
    "Hebrew": "חשבונית מס קבלה",
    "Hebrew marks": "שָׁלוֹם",
    "Devanagari": "बीजक क्षत्रिय किताब हिन्दी कार्य",
    "Thai": "ใบแจ้งหนี้ น้ำดื่ม ที่ปู่",
    "Japanese": "請求書、山田さん。",
    "Korean": "청구서 합계",
    "emoji": "paid 👍 thanks",
}


def plain(html):
    """Without the tag around it."""
    return unicodedata.normalize("NFC", "".join(part.rpartition(">")[2] for part in html.split("<")))


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    (fonts := tmp_path_factory.mktemp("templates") / "fonts").mkdir()
    (fonts / "cjk.otf").write_bytes(japanese_font(TEXTS["Japanese"] + TEXTS["Korean"]))
    (fonts / "emoji.ttf").write_bytes(picture_font("Pictures", "👍"))
    return pdf_of(
        "".join(f"<div dir=auto style='break-after: page'>{text}</div>" for text in TEXTS.values()),
        fonts.parent,
    )


@pytest.fixture(scope="module")
def copies(pdf):
    return {"PDFium": copied_by_pdfium(pdf).split("\n"), "poppler": copied_by_poppler(pdf).split("\f")}


@pytest.mark.parametrize("reader", ["PDFium", "poppler"])
@pytest.mark.parametrize("name", TEXTS)
def test_copying(name, reader, copies):
    copied = copies[reader][list(TEXTS).index(name)]
    assert unicodedata.normalize("NFC", copied).split() == plain(TEXTS[name]).split()


# In Chromium's files too, PDFium finds no emoji, and turns two marks on one letter round.
@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"emoji", "Arabic marks", "Hebrew marks"}))
def test_searching(name, pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        text = document[list(TEXTS).index(name)].get_textpage()
        for word in plain(TEXTS[name]).split():
            with closing(text.search(word, match_case=True)) as search:
                assert search.get_next(), word


@pytest.mark.parametrize("read", [copied_by_pdfium, copied_by_poppler])
def test_marks_that_only_guide_the_layout_are_not_copied(read):
    assert read(pdf_of("<p>in&shy;voice DE89&#8203;3704 <bdi>a</bdi>&lrm;b")).split() == [
        "invoice",
        "DE893704",
        "ab",
    ]


@pytest.mark.parametrize("read", [copied_by_pdfium, copied_by_poppler])
def test_numbers_among_right_to_left_words_keep_their_order(read):
    copied = read(pdf_of("<p dir=rtl>فاتورة 2026 المبلغ 1,234.50 ريال"))
    assert re.findall(r"[\d,.]+|[^\W\d]+", copied) == ["فاتورة", "2026", "المبلغ", "1,234.50", "ريال"]
