"""docs/fast-path.md says what the engine does."""

import re
from pathlib import Path

import pytest

from nextpdf_cli.errors import HandOver
from nextpdf_cli.render.fast.boxes.build import ELEMENTS_HANDED_OVER
from nextpdf_cli.render.fast.style.properties import HANDED_OVER, LONGHANDS
from nextpdf_cli.render.fast.style.shorthands import LOGICAL, SHORTHANDS
from tests.render.oracle import assert_same, fast_pdf, need_weasyprint

PAGE = (Path(__file__).parents[3] / "docs" / "fast-path.md").read_text("utf-8")
_, IMPLEMENTED, NOT_IMPLEMENTED, *_ = PAGE.split("\n## ")


def rows(section):
    return [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]


def test_the_lists_are_the_engines():
    listed = [set(block.split()) for block in re.findall(r"```text\n(.*?)```", PAGE, re.S)]
    assert listed == [set(LONGHANDS), set(HANDED_OVER), ELEMENTS_HANDED_OVER]


@pytest.mark.parametrize("row", rows(IMPLEMENTED), ids=lambda row: row[0])
def test_what_is_implemented_matches(row):
    assert_same(row[2].strip("`"))


@pytest.mark.parametrize("row", rows(NOT_IMPLEMENTED), ids=lambda row: row[0])
def test_what_is_handed_over_gives_its_reason(row):
    with pytest.raises(HandOver) as raised:
        fast_pdf(row[1].strip("`"))
    assert raised.value.reason == row[0]


def test_no_property_that_weasyprint_reads_is_overlooked():
    need_weasyprint()
    from weasyprint.css.validation.expanders import EXPANDERS
    from weasyprint.css.validation.properties import PROPERTIES

    # Each only refines a feature that is handed over, or needs a prefix that is.
    refinements = re.compile(
        r"background-(attachment|origin|position|repeat|size)|(border-image|mask-border|hyphenate|footnote)-.*"
        r"|column-(fill|span|rule.*)|grid.*|justify-(items|self)|outline-.*|tab-size|quotes"
        r"|color-scheme|anchor|lang"
    )
    unknown = {*PROPERTIES, *EXPANDERS} - {*LONGHANDS, *HANDED_OVER, *SHORTHANDS, *LOGICAL}
    assert [name for name in sorted(unknown) if not refinements.fullmatch(name)] == []
