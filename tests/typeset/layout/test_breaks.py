"""CSS Fragmentation 3. A page holds 20 lines."""

import pytest

from tests.typeset.documents import pdf_of
from tests.typeset.reading import text_of
from tests.typeset.squares import Layout, gap, lines


@pytest.mark.parametrize(
    ("room", "style", "pages"),
    [
        (50, "", ["abcde"]),
        (30, "", ["abc", "de"]),
        (40, "", ["abc", "de"]),  # two widows
        (40, "widows: 1", ["abcd", "e"]),
        (10, "", ["", "abcde"]),  # two orphans
        (10, "orphans: 1", ["a", "bcde"]),
        (30, "orphans: 4", ["", "abcde"]),
        (30, "break-inside: avoid", ["", "abcde"]),
        (50, "padding-bottom: 5px", ["abc", "de"]),  # the padding must fit too
        (50, "margin-bottom: 50px", ["abcde"]),  # the margin need not
    ],
)
def test_where_a_paragraph_breaks(room, style, pages):
    assert Layout(f"{gap(200 - room)}<p style='{style}'>{lines('abcde')}").pages == pages


@pytest.mark.parametrize(
    ("body", "pages"),
    [
        ("a<p style='break-before: page'>b", ["a", "b"]),
        ("<p style='break-before: page'>a<p style='page-break-after: always'>b", ["ab"]),  # no blank ends
        ("<p style='break-after: page'>a<p style='break-before: page'>b", ["a", "b"]),
        ("a<p style='break-before: right'>b", ["a", "", "b"]),
        ("a<p style='break-before: left'>b<p style='break-before: left'>c", ["a", "b", "", "c"]),
        ("<div style='break-inside: avoid'>a<p style='break-before: page'>b</div>", ["a", "b"]),
        ("<table><tr><td>a<tr style='break-before: page'><td>b</table>", ["a", "b"]),
        (f"{gap(180)}<p>a<p style='break-after: avoid'>b<p>c", ["a", "bc"]),
        (f"{gap(170)}<p>a<div><p>b<p>c</div><p style='break-before: avoid'>d", ["ab", "cd"]),
        (f"{gap(170)}a<br><img src=logo.png width=9 height=30>b", ["", "ab"]),
    ],
)
def test_forced_and_avoided_breaks(body, pages):
    assert Layout(body).pages == pages


def test_a_margin_is_dropped_at_a_natural_break_and_kept_at_a_forced_one():
    layout = Layout(f"{gap(190)}<p>a<p style='break-before: page'>b", "p { margin-top: 15px }")
    assert layout.places("a") + layout.places("b") == [(2, 0, 0), (3, 0, 15)]


@pytest.mark.parametrize(("mode", "y", "height"), [("slice", 0, 25), ("clone", 5, 30)])
def test_a_split_box_reaches_the_pages_end(mode, y, height):
    layout = Layout(f"{gap(166)}<p id=p style='padding: 5px; box-decoration-break: {mode}'>{lines('abcd')}")
    assert layout.fragments("p") == [(1, (0, 166, 200, 34)), (2, (0, 0, 200, height))]
    assert layout.places("c") == [(2, 5, y)]


def test_a_fixed_height_is_used_up_page_by_page():
    assert Layout(f"{gap(450)}a").places("a") == [(3, 0, 50)]  # 450 - 2 * 200


def test_what_cannot_be_kept_whole_starts_a_page_and_splits():
    layout = Layout(f"a<p style='break-inside: avoid'>{lines('x' * 25)}")
    assert layout.pages == ["a", "x" * 20, "x" * 5]


def test_an_inline_block_taller_than_a_page_is_split_between_its_lines():
    layout = Layout(f"<span style='display: inline-block; padding-top: 5px'>{lines('x' * 25)}</span>")
    assert layout.pages == ["x" * 19, "x" * 6]  # (200 - 5) // 10


def test_a_tables_head_and_foot_are_on_every_page():
    rows = "".join(f"<tr><td>{letter}" for letter in "abcde")
    layout = Layout(f"{gap(150)}<table><thead><tr><td>H<tfoot><tr><td>F<tbody>{rows}</table>z")
    assert layout.pages == ["HabcF", "HdeFz"]  # 50 - 2 * 10 leaves three rows


def test_a_head_is_not_left_alone():
    assert Layout(f"{gap(185)}<table><thead><tr><td>H<tbody><tr><td>a</table>").pages == ["", "Ha"]


@pytest.mark.parametrize(
    "form",
    [
        "<table><tr><td>{}<td valign=top>{}</table>",
        "<div style='display: flex'><p>{}<p>{}</div>",
        "<div style='display: grid; grid-template-columns: 10px 10px'><p>{}<p>{}</div>",
        "<p style='float: left'>{}<p style='float: left'>{}</p>",
    ],
    ids=["cells", "flex", "grid", "floats"],
)
def test_boxes_side_by_side_each_go_on(form):
    layout = Layout(f"{gap(175)}{form.format(lines('abcde'), lines('ABCD'))}<p style='clear: both'>z")
    assert layout.pages == ["aAbB", "cCdDez"]
    assert layout.places("C") + layout.places("z") == [(2, 10, 0), (2, 0, 30)]


@pytest.mark.parametrize(
    "style",
    [
        "display: flex; flex-wrap: wrap",
        "display: flex; flex-direction: column",
        "display: grid",
        "float: left",
    ],
)
def test_a_long_table_starts_on_the_first_page(style):
    table = f"<table><thead><tr><td>H<tbody>{'<tr><td>x' * 30}</table>"
    layout = Layout(f"a<div style='clear: both; width: 100%; {style}'><div>{table}</div></div>")
    assert layout.pages == ["aH" + "x" * 18, "H" + "x" * 12]


@pytest.mark.parametrize(
    "container",
    ["display: grid; grid-template-columns: repeat(auto-fill, 100px)", "display: flex; flex-wrap: wrap"],
)
@pytest.mark.parametrize(
    "narrowing",
    [
        "<div style='float: right; width: 150px; height: 20px'></div>",
        "<style>@page :first { margin-left: 150px }</style>",
    ],
)
def test_rows_stay_as_they_began_where_the_next_page_has_room_for_more(container, narrowing):
    words = [f"w{number}" for number in range(20)]
    items = "".join(f"<div style='width: 100px; height: 50px'>{word}</div>" for word in words)
    page = "<style>@page { size: 440px 200px; margin: 10px } body { margin: 0 }</style>"
    assert (
        text_of(pdf_of(f"<!DOCTYPE html>{page}{narrowing}<div style='{container}'>{items}</div>")).split()
        == words
    )
