"""What cannot be drawn is refused or named, in each document; and no SVG takes long or breaks the file."""

import gzip
import io
import re

import pikepdf
import pytest

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.render.folder import TemplatesFolder
from nextpdf_cli.typeset.faults import Findings
from nextpdf_cli.typeset.steps import at_once
from nextpdf_cli.typeset.text.library import Library
from nextpdf_cli.typeset.typesetter import Source, Typesetter
from tests.render.jobs import job, refusal, renderer
from tests.typeset.documents import pdf_of, refusal_of
from tests.typeset.svg.damage import damaged
from tests.typeset.svg.drawn import image, ink, shown, svg
from tests.typeset.svg.sheets import with_images

both_ways = pytest.mark.parametrize("place", [str, image], ids=["inline", "file"])
SQUARE = '<rect width="10" height="10"/>'


def filtered(steps):
    return f'<filter id="f">{steps}</filter><rect width="50" height="50" filter="url(#f)"/>'


LACKING = {
    "<foreignObject>": '<foreignObject width="50" height="50"><p>Due</p></foreignObject>',
    "<textPath>": '<path id="p" d="M0 50H90"/><text><textPath href="#p">Due</textPath></text>',
    "vertical text": '<text x="20" writing-mode="tb">Due</text>',
    "'icons.svg#a'": '<use href="icons.svg#a"/>',
    "'paints.svg#a'": '<rect width="50" height="50" fill="url(paints.svg#a)"/>',
    "clip-path with a shape": '<rect width="50" height="50" style="clip-path: circle(9px)"/>',
    "no shadow or blur": filtered('<feTurbulence baseFrequency=".1"/>'),
}
ANIMATED = '<rect width="50"><animate attributeName="height" to="50" dur="1s" fill="freeze"/></rect>'


@both_ways
@pytest.mark.parametrize(("name", "content"), [*LACKING.items(), ("animation", ANIMATED)])
def test_what_cannot_be_drawn_is_refused_each_time(name, content, place):
    first, second = (refusal_of(place(svg(content)), code=Code.ENGINE_UNSUPPORTED) for _ in range(2))
    assert first == second
    assert re.search(f"{name}.* is not supported; .", first)
    assert ("in the image" in first) == (place is image)


def test_what_weasyprint_would_lose_is_not_handed_over():
    foreign = job(svg(LACKING["<foreignObject>"]))
    assert "<foreignObject>" in refusal(renderer("auto").render, foreign, code=Code.ENGINE_UNSUPPORTED)


def test_a_part_of_a_file_is_refused(tmp_path):
    (tmp_path / "icons.svg").write_text(svg(SQUARE))
    assert "icons.svg#a" in refusal_of('<img src="icons.svg#a">', tmp_path, code=Code.ENGINE_UNSUPPORTED)


@both_ways
def test_what_is_not_shown_is_not_refused(place):
    lacking = "".join(LACKING.values())
    hidden = f'<defs>{lacking}</defs><g display="none">{lacking}</g><switch>{SQUARE}{lacking}</switch>'
    assert ink(shown(place(svg(hidden)))) == pytest.approx((0, 0, 10, 10), abs=1)


@pytest.mark.parametrize(
    "steps",
    [
        "",
        '<feColorMatrix type="saturate" values="0"/>',
        '<feOffset dx="90"/>',
        '<feGaussianBlur in="SourceAlpha" stdDeviation="2"/>',
        '<feFlood/><feComposite in="SourceGraphic"/>',
        '<feImage href="a.png"/><feBlend in="SourceGraphic"/>',
    ],
)
def test_a_filter_that_hides_or_makes_content_is_refused(steps):
    assert "no shadow or blur" in refusal_of(svg(filtered(steps)), code=Code.ENGINE_UNSUPPORTED)


@both_ways
@pytest.mark.parametrize(
    "content",
    [
        filtered('<feDropShadow dx="2"/>'),
        filtered('<feGaussianBlur stdDeviation="2"/>'),
        filtered(
            '<feOffset in="SourceAlpha" dx="2" result="moved"/><feFlood/>'
            '<feComposite in2="moved" operator="in"/>'
            '<feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>'
        ),
        '<rect width="50" height="50" style="filter: drop-shadow(1px 1px red)"/>',
    ],
)
def test_a_shadow_or_a_blur_is_left_out_and_named_each_time(content, place, tmp_path):
    typesetter, source = Typesetter(Library()), Source(html=place(svg(content)), folder=folder(tmp_path))
    for _ in range(2):
        at_once(typesetter.typeset(source, findings := Findings()))
        assert ["filter" in gap.feature for gap in findings.left_out] == [True]


def folder(path):
    return TemplatesFolder(Assets(path))


@both_ways
def test_a_check_hears_of_every_fault_and_font(place, tmp_path):
    content = (
        f'{LACKING["<foreignObject>"]}<image href="gone.png"/><text y="20" font-family="Nonesuch">a</text>'
    )
    typesetter, source = Typesetter(Library()), Source(html=place(svg(content)), folder=folder(tmp_path))
    for _ in range(2):
        at_once(typesetter.typeset(source, findings := Findings(exhaustive=True)))
        assert sorted("gone.png" in str(one) for one in findings.refusals) == [False, True]
        assert list(findings.missing_fonts) == ["Nonesuch"]


def multiplied(level, leaf):
    """Twelve levels, each of which shows the one below it ten times."""
    return f"<defs>{leaf}{''.join(level(at + 1, at) for at in range(12))}</defs>"


def copies(leaf):
    return multiplied(lambda own, lower: f'<g id="a{own}">' + f'<use href="#a{lower}"/>' * 10 + "</g>", leaf)


ENTITIES = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
BOMBS = {
    "copies": (lambda: svg(copies('<g id="a0"/>') + '<use href="#a12"/>'), "50,000 elements"),
    "copied paths": (
        lambda: svg(copies(f'<path id="a0" d="M0 0{" 1 2" * 9000}"/>') + '<use href="#a12"/>'),
        "500,000 points",
    ),
    "copied attributes": (
        lambda: svg(copies(f'<g id="a0" name="{"a" * 10**6}"/>') + '<use href="#a12"/>'),
        "128 MiB",
    ),
    "markers": (
        lambda: svg(
            multiplied(
                lambda own, lower: (
                    f'<marker id="a{own}"><path d="M0 0{" 1 2" * 11}" marker-mid="url(#a{lower})"/></marker>'
                ),
                "",
            )
            + '<path d="M0 0H9" marker-end="url(#a12)"/>'
        ),
        "counting each copy",
    ),
    "depth": (lambda: svg("<g>" * 70 + SQUARE + "</g>" * 70), "64 elements"),
    "chain of copies": (
        lambda: svg("".join(f'<use id="a{at}" href="#a{at + 1}"/>' for at in range(999))),
        "64 elements",
    ),
    "chain of masks": (
        lambda: svg(
            "".join(f'<mask id="a{at}"><circle r="9" mask="url(#a{at + 1})"/></mask>' for at in range(999))
            + '<circle r="9" mask="url(#a0)"/>'
        ),
        "64 elements",
    ),
    "path": (lambda: svg(f'<path d="M0 0{" 1 2" * 500_001}"/>'), "500,000 points"),
    "transform": (lambda: svg(f'<g transform="{"scale(1)" * 200}"/>'), "1,000 characters"),
    "entities": (
        lambda: f'<!DOCTYPE svg [<!ENTITY e0 "{"a" * 99}">{ENTITIES}]><svg id="&e12;"/>',
        "amplification",
    ),
    "packed": (lambda: gzip.compress(b"<svg>" + b" " * (33 << 20), 1), "32 MiB"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_an_svg_past_a_limit_is_refused(name, tmp_path):
    make, limit = BOMBS[name]
    data = make()
    (tmp_path / "a.svg").write_bytes(data.encode() if isinstance(data, str) else data)
    assert limit in refusal_of('<img src="a.svg">', tmp_path)


def test_a_file_that_shows_itself_is_refused(tmp_path):
    (tmp_path / "a.svg").write_text(svg('<image href="a.svg" width="50" height="50"/>' * 2))
    assert "4 SVG files within one another" in refusal_of('<img src="a.svg">', tmp_path)


def test_odd_numbers_and_rings_of_references_give_a_sound_file():
    printed = 0
    for seed in range(150):
        try:
            pdf = pdf_of(
                f"<style>body > * {{ width: 99px; height: 99px }}</style>a{with_images(damaged(seed))}"
            )
        except JobError as error:
            assert "the engine failed" not in error.detail, seed
            continue
        printed += 1
        with pikepdf.open(io.BytesIO(pdf)) as document:
            operators = {str(one.operator) for one in pikepdf.parse_content_stream(document.pages[0])}
            assert not any(re.search(r"inf|nan|\d", operator) for operator in operators), seed
            assert document.check_pdf_syntax() == [], seed
    assert printed > 100
