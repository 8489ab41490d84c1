import pytest

from nextpdf_cli.render.fast.text import breaks

# A bar marks each place where a line may break.
CASES = [
    "total |due",
    "$5–|$10",
    "well-|known |-5 |1-2",
    "1,234.50 |€ |50% |(net) |and/|or |1/2",
    "a@example.com |No.|7",
    "wait ! |( a ) |x|—|y",
    "1\u202f234,50\xa0€",
    "請|求|書、|合|計。",
]


@pytest.mark.parametrize("case", CASES)
def test_places_to_break(case):
    text = case.replace("|", "")
    stops = breaks.stops(text)
    assert "|".join(text[start:stop] for start, stop in zip((0, *stops), stops, strict=False)) == case


@pytest.mark.parametrize("case", CASES)
def test_the_short_way_takes_only_text_that_breaks_at_its_spaces(case):
    text = case.replace("|", "")
    assert not breaks.breaks_only_at_spaces(text) or text.replace(" ", " |") == case
