"""Work and memory grow in step with the document. Calls are counted, since a clock depends on the machine."""

import cProfile
import gc
import sys
import tracemalloc

import pytest

from nextpdf_cli.errors import JobError
from tests.crash.rig import SOAKING
from tests.render.jobs import job, renderer
from tests.typeset.documents import pdf_of

FLEX = "display: flex; padding: 1px;"


def calls(html):
    render = renderer().render
    render(job("<p>warm <b>up</b>"))
    with cProfile.Profile() as profile:
        render(job(f"<!DOCTYPE html>{html}"))
    return sum(entry.callcount for entry in profile.getstats())


NESTED = {
    "flex rows": f"<div style='{FLEX}'><p>a<br>b</p>",
    "flex columns": f"<div style='{FLEX} flex-direction: column; align-items: start'><p>a</p>",
    "flex rows and columns": f"<div style='{FLEX}'>a<div style='{FLEX} flex-flow: column; flex: 1'>b",
    "grids": "<div style='display: grid; grid-template-columns: auto 1fr'><p>a<br>b</p>",
    "tables": "<table><tr><td>a<td>",
    "floats": "<div style='float: left'>a",
    "inline blocks": "<div style='display: inline-block'>a ",
    "boxes kept whole": "<div style='break-inside: avoid; padding-top: 130px'>a",
    "flex across pages": f"<div style='{FLEX}'><div><p style='height: 130px'>a</p>",
}


@pytest.mark.parametrize("kind", NESTED)
def test_twice_the_depth(kind):
    # Each level may measure those within it once, which gives 4. The small depth fails early.
    for depth in (3, 9 if SOAKING else 6):
        assert calls(NESTED[kind] * 2 * depth) < 5 * calls(NESTED[kind] * depth)


def test_columns_within_columns_keep_in_step_or_are_refused():
    nested = "<div style='columns: 1'>a"
    try:
        assert calls(nested * 6) < 5 * calls(nested * 3)
    except JobError as error:
        assert "columns" in error.detail


def many(form, count):
    return "".join(form.format(at) for at in range(count))


LONG = {
    "words": lambda count: many("word{} ", 9 * count),
    "spans": lambda count: many("<b>word{}</b> ", 3 * count),
    "one word": lambda count: f"<p style='overflow-wrap: anywhere'>{'x' * 60 * count}",
    "right-to-left words": lambda count: "<p dir=rtl>" + many("שלום ({}) ", 3 * count),
    "rows": lambda count: f"<table><thead><tr><th>a<tbody>{many('<tr><td><b>{}</b>', count)}</table>",
    "a spanning cell": lambda count: f"<table><tr><td rowspan={count}>a{many('<td>{}<tr>', count)}</table>",
    "floats": lambda count: many("<p style='float: left; width: 45%'>{}</p>", count),
    "flex lines": lambda count: (
        f"<div style='{FLEX} flex-wrap: wrap'>{many('<p style=width:60%>{}', count)}</div>"
    ),
    "flex column": lambda count: f"<div style='{FLEX} flex-direction: column'>{many('<p>{}', count)}</div>",
    "grid rows": lambda count: f"<div style='display: grid'>{many('<p>{}', count)}</div>",
    "columns": lambda count: f"<div style='columns: 2'>{many('<p>{}', count)}</div>",
    "selectors of siblings": lambda count: (
        "<style>i~p,p:nth-last-of-type(2),p:has(~i){top:0}</style>" + many("<p>{}", count)
    ),
    "rules": lambda count: (
        f"<style>{many('div .c{0} {{ margin: 1.{0}px }}', count)}</style>"
        f"<div>{many('<p class=c{0}>{0}', count)}"
    ),
}


@pytest.mark.parametrize("kind", LONG)
def test_four_times_the_length(kind):
    count = 100 if SOAKING else 50
    assert calls(LONG[kind](4 * count)) < 5.5 * calls(LONG[kind](count))


def test_many_rules_on_as_many_elements_take_little_memory():
    count = 3000 if SOAKING else 600
    pdf_of("a")
    tracemalloc.start()
    try:
        pdf_of(LONG["rules"](count))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < count * 35_000


def test_styles_that_differ_in_every_document_do_not_pile_up(monkeypatch):
    monkeypatch.setattr("nextpdf_cli.typeset.css.stylist._MAX_STYLES_SIZE", 500)
    render, blocks = renderer().render, []
    for number in range(60):
        render(job("<style>p { order: var(--n) }</style>" + many(f"<p style='--n: {number}{{}}'>a", 20)))
        if number in (9, 59):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    # Kept, the 1,000 styles would take some 70,000 blocks.
    assert blocks[1] - blocks[0] < 25_000


def test_twice_the_clipped_cells_in_a_body_that_spills():
    style = "<style>html, body { height: 1px } td { overflow: hidden; font-size: 7px; padding: 0 }</style>"
    few, many = (calls(f"{style}<table>{('<tr>' + '<td>12.5' * 12) * rows}</table>") for rows in (30, 60))
    assert many < 2.2 * few
