"""The comparison of the engines is worth only what it can notice."""

import pytest

from tests.render.oracle import differences, lost_characters, overlapping_words, weasy_pdf

PLAIN = "<p style='{}'>Please pay within thirty days"


@pytest.mark.parametrize(
    ("style", "kind"),
    [
        ("margin-left: 1.2pt", "moved"),
        ("width: 150px", "moved"),
        ("font-size: 12.2pt", "moved"),
        ("text-transform: uppercase", "missing"),
        ("margin-top: 0; break-after: page'><p style='", "pages"),
        ("background: #f8f8f8", "pixels"),
        ("border-bottom: 0.5px solid #ddd", "pixels"),
        ("text-decoration: underline", "pixels"),
    ],
)
def test_a_small_change_is_noticed(style, kind):
    found = differences(weasy_pdf(PLAIN.format(style)), weasy_pdf(PLAIN.format("")))
    assert found[0].startswith(kind)


def test_a_shift_of_less_than_a_point_is_forgiven():
    boxes = (f"border: 1px solid; position: relative; top: {shift}pt; left: {shift}pt" for shift in (0, 0.4))
    assert differences(*(weasy_pdf(PLAIN.format(style)) for style in boxes)) == []


def test_lost_and_overlapping_text_is_noticed():
    assert lost_characters(weasy_pdf("<p>ab"), weasy_pdf("<p>abc")) == {"c": 1}
    assert overlapping_words(weasy_pdf("<p style='line-height: 2px'>one<br>two"))
    assert not overlapping_words(weasy_pdf("<p>one<br>two"))
