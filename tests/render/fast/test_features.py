"""What the fast path implements stays on it, and matches WeasyPrint."""

import io
from pathlib import Path

import pytest
from PIL import Image

from nextpdf_cli.errors import HandOver
from tests.render.fontfiles import square_font
from tests.render.oracle import assert_same, fast_pdf, need_weasyprint, overlapping_words, words
from tests.render.random_documents import document
from tests.render.random_runner import FAULTS, Judge
from tests.render.test_idioms import expanded

LINES = Path(__file__).with_name("features.txt").read_text("utf-8").splitlines()
CASES = {number: line for number, line in enumerate(LINES, 1) if line and not line.startswith("#")}


@pytest.mark.parametrize("number", CASES, ids="line{}".format)
def test_feature(number):
    assert_same(expanded(CASES[number]).replace("PAGE_END", '<div style="height: 905px"></div>'))


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("1", "png"), ("L", "png"), ("LA", "png"), ("P", "png"), ("RGB", "png"), ("RGBA", "png"), ("P", "gif"),
     ("L", "jpeg"), ("RGB", "jpeg")],
)  # fmt: skip
def test_kinds_of_image(mode, kind, tmp_path):
    picture = Image.new("RGBA", (41, 30), (200, 30, 30, 255))
    picture.paste((250, 250, 90, 120), (0, 0, 20, 12))
    picture.convert(mode, dither=Image.Dither.NONE).save(buffer := io.BytesIO(), kind)
    (tmp_path / f"a.{kind}").write_bytes(buffer.getvalue())
    assert_same(
        f'<p style="background: #9cf"><img src="a.{kind}" style="image-rendering: pixelated">', tmp_path
    )


def test_more_characters_than_one_subset_holds(tmp_path):
    characters = "".join(map(chr, range(0x4E00, 0x4E00 + 600)))
    (tmp_path / "f.ttf").write_bytes(square_font("F", characters))
    css = "@font-face { font-family: F; src: url(f.ttf) } p { font-family: F; text-align: justify }"
    assert_same(f"<style>{css}</style><p>{characters[:300]} {characters[300:]}", tmp_path)


def test_a_jobs_data_in_a_page_rule_shows_in_that_document_alone():
    for number in ("A-1", "B-}2"):
        page = f'@page {{ size: A5; @top-left {{ content: "{number}" }} }}'
        css = f"p {{ color: red }} /* @page {{ */ {page} p {{ margin: 0 }}"
        assert_same(f'<style>{css}</style><p style="width: 30vw; text-align: right">a')


def test_letters_with_a_local_form_are_handed_over_in_that_language_alone():
    assert_same("<p>Србија Żółć", language="pl")
    with pytest.raises(HandOver, match="differently in this language"):
        fast_pdf('<p lang="sr">Србија')


def test_random_documents_match_and_neither_lose_nor_overlap_text():
    need_weasyprint()
    judge, compared, differing = Judge(), 0, []
    for seed in range(30):
        html = document(seed)
        kind = judge.verdict(html).kind
        assert kind not in FAULTS[:4], seed
        if kind not in ("match", *FAULTS):
            continue
        assert overlapping_words(fast_pdf(html)) == [], seed
        compared += 1
        # Where WeasyPrint prints words over each other, it is no model.
        if kind != "match" and not overlapping_words(judge.expected(html)):
            differing.append(seed)
    assert len(differing) <= 1, differing
    assert compared >= 27


def test_a_box_that_contains_its_floats_keeps_what_follows_below_them():
    html = '<div style="overflow: hidden"><p style="float: left">first<br>second</p></div><p>third'
    (page,) = words(fast_pdf(html))
    assert [word.text for word in page] == ["first", "second", "third"]
    assert page[2].baseline > page[1].baseline + page[1].size
    assert_same(html)
