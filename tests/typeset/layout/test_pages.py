"""CSS Paged Media 3, and Generated Content for Paged Media."""

import pytest

from tests.typeset.documents import pdf_of
from tests.typeset.reading import words
from tests.typeset.squares import Layout, lines

BREAK = "<p style='break-before: page'>"
THREE = f"a{BREAK}b{BREAK}c"


@pytest.mark.parametrize(
    ("size", "px"),
    [
        ("auto", (793.7, 1122.5)),  # 210 by 297 mm
        ("landscape", (1122.5, 793.7)),
        ("A5", (559.4, 793.7)),  # 148 by 210 mm
        ("A6 landscape", (559.4, 396.9)),
        ("letter", (816, 1056)),  # 8.5 by 11 in
        ("4in 6in", (384, 576)),
    ],
)
def test_sizes(size, px):
    assert Layout("a", f"@page {{ size: {size} }}").page_sizes == [pytest.approx(px, abs=0.1)]


def test_margins_borders_and_padding_leave_the_page_area():
    layout = Layout("<p id=a>a", "@page { margin: 10% 30px; border: 2px solid; padding: 3px }")
    assert layout.box("a") == (35, 25, 130, 10)  # 30 + 2 + 3; 20 + 2 + 3; 200 - 2 * 35


def test_first_beats_left_and_right():
    css = """@page :first { margin-left: 30px }
        @page :right { margin-left: 10px } @page :left { margin-left: 20px }"""
    assert Layout(THREE, css).xs("abc") == [30, 20, 10]


def test_a_named_page_forces_breaks_and_has_its_own_size():
    layout = Layout("a<p id=b style='page: wide'>b</p>c", "@page wide { size: 300px 100px }")
    assert layout.page_sizes == [(200, 200), (300, 100), (200, 200)]
    assert layout.fragments("b") == [(2, (0, 0, 300, 10))]


def test_a_blank_page_has_its_own_rule():
    css = "@page { margin: 20px } @page :blank { @top-left { content: 'B' } }"
    assert Layout("a<p style='break-before: right'>b", css).pages == ["a", "B", "b"]


def test_each_margin_box_has_its_place():
    places = {
        "top-left-corner": (30, 15),  # against the page area, and (40 - 10) / 2 down
        "top-left": (40, 15),
        "top-center": (95, 15),
        "top-right": (150, 15),
        "top-right-corner": (160, 15),
        "left-top": (15, 40),
        "left-middle": (15, 95),
        "right-bottom": (175, 150),
        "bottom-left": (40, 175),
        "bottom-right-corner": (160, 175),
    }
    boxes = "".join(f"@{name} {{ content: '{digit}' }}" for digit, name in enumerate(places))
    layout = Layout("a", f"@page {{ margin: 40px; {boxes} }}")
    assert {name: layout.at(str(digit)) for digit, name in enumerate(places)} == places


def test_margin_boxes_share_their_side_as_their_contents_do():
    boxes = """@top-left { content: 'x'; background: rgb(1 2 97) }
        @top-right { content: 'xxx'; background: rgb(1 2 98) }"""
    layout = Layout("a", f"@page {{ margin: 40px; {boxes} }}")
    assert (layout.box("a"), layout.box("b")) == ((40, 0, 30, 40), (70, 0, 90, 40))  # 120 as 10 : 30


@pytest.mark.parametrize(
    ("css", "pages"),
    [
        ("", ["a1/3", "b2/3", "c3/3"]),
        ("@page { counter-increment: page 2 }", ["a2/3", "b4/3", "c6/3"]),
        ("@page :first { @bottom-left { content: none } }", ["a", "b2/3", "c3/3"]),
        ("p:first-of-type { counter-reset: page 1 }", ["a1/3", "b1/3", "c2/3"]),
    ],
)
def test_page_numbers(css, pages):
    foot = "@page { margin: 20px; @bottom-left { content: counter(page) '/' counter(pages) } }"
    assert Layout(THREE, foot + css).pages == pages


def test_a_fixed_box_and_a_repeated_head_show_each_pages_number():
    css = "b { font: inherit } b::after { content: counter(page) } p { position: fixed; top: 0; right: 0 }"
    layout = Layout(f"<p><b></b></p><table><thead><tr><td><b></b><tbody>{'<tr><td>x' * 40}</table>", css)
    assert [page.rstrip("x") for page in layout.pages] == ["11", "22", "33"]  # 19 rows to a page


def test_a_fixed_footer_may_lie_in_the_margin():
    css = "@page { margin: 30px } footer { position: fixed; bottom: -30px; height: 30px }"
    layout = Layout(f"<footer>{lines('XYZ')}</footer>{THREE}", css)
    assert layout.pages == ["aXYZ", "bXYZ", "cXYZ"]
    assert layout.places("Z")[-1] == (3, 30, 190)


@pytest.mark.parametrize(
    ("which", "heads"), [("first", "ABC"), ("last", "ACC"), ("start", "ABC"), ("first-except", "--C")]
)
def test_a_named_string(which, heads):
    css = f"""@page {{ margin: 20px; @top-left {{ content: string(t, {which}) "-" }} }}
        div {{ string-set: t content() }}"""
    layout = Layout(f"<div>A</div><div style='break-before: page'>B</div><div>C</div>{BREAK}x", css)
    assert "".join(page[0] for page in layout.pages) == heads


def test_a_running_element_leaves_the_flow_and_lasts_until_the_next():
    css = """@page { margin: 20px; @top-right { content: element(head) } }
        div { position: running(head) } div::after { content: counter(page) }"""
    layout = Layout(f"<div>A</div>{THREE}</p><div>B</div>", css)
    assert layout.pages == ["A1a", "A2b", "B3c"]
    assert layout.at("a") == (20, 20)


def test_a_reference_gives_the_page_of_its_target():
    css = "a::after { content: target-counter(attr(href), page) }"
    assert Layout(f"<a href='#end'></a>{THREE}<span id=end>z</span>", css).pages == ["3a", "b", "cz"]


@pytest.mark.parametrize("target", ["url(#end)", "'#end'", "attr(data-see)"])
def test_a_reference_needs_no_link_to_its_target(target):
    css = f"b::after {{ content: target-counter({target}, page) }}"
    assert Layout(f"<b data-see='#end'></b>{THREE}<span id=end>z</span>", css).pages == ["3a", "b", "cz"]


def test_a_document_a_little_wider_than_its_stated_page_shrinks():
    layout = Layout("<p style='width: 220px; text-align: right'>a")
    assert layout.at("a")[0] == pytest.approx(210 * 200 / 220, abs=0.5)


def test_a_collapsed_table_is_as_wide_in_a_running_element_as_in_the_flow():
    row = (
        "<div style='display: flex; {}'><table style='border-collapse: collapse; border: 9px solid; "
        "padding: 20px'><tr><td>a<td>c</table>y</div>"
    )
    page = "<style>@page { margin: 99px; @top-left { content: element(head) } } body { margin: 0 }</style>"
    pdf = pdf_of(f"<!DOCTYPE html>{page}{row.format('position: running(head)')}{row.format('')}")
    in_flow, in_margin = (word.left for word in words(pdf) if word.text == "y")
    assert in_margin == pytest.approx(in_flow, abs=0.1)
