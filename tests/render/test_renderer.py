"""What holds on both engines: nothing is lost silently, nothing is read from elsewhere, and limits apply."""

import base64
import hashlib
import io
import shutil
import socket
import subprocess
import sys

import pikepdf
import pytest
from PIL import Image

from nextpdf_cli.errors import Code, JobError, Stop
from nextpdf_cli.manifest.model import Input
from nextpdf_cli.render import library_versions, limits
from tests.render.jobs import ENGINES, job, refusal, renderer
from tests.render.oracle import WORKLOAD_TEMPLATES, text_of, words

both_engines = pytest.mark.parametrize("engine", ENGINES)
GRID = "<div style='display: grid'>a</div>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">{}</svg>'
# Each names a file; the fast path implements the first four.
READERS = [
    '<img src="{}">',
    '<link rel="stylesheet" href="{}">',
    '<style>@import url("{}");</style>',
    '<style>@font-face {{ font-family: F; src: url("{}") }}</style><p style="font-family: F">a',
    '<p style="background: url({})">a',
    '<ul style="list-style-image: url({})"><li>a</ul>',
    '<style>p::before {{ content: url("{}") }}</style><p>a',
    '<object data="{}"></object>',
    '<link rel="attachment" href="{}">',
    '<a rel="attachment" href="{}">a</a>',
    SVG.format('<image href="{}" width="9" height="9"/>'),
    SVG.format('<use href="{}#a"/>'),
    SVG.format("<style>@import url({});</style>"),
]
READERS_BY_ENGINE = [("weasyprint", html) for html in READERS] + [("reportlab", html) for html in READERS[:4]]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(WORKLOAD_TEMPLATES / "logo.png", tmp_path / "secret.png")
    (templates := tmp_path / "templates").mkdir()
    # Under the same name, so that clamping `..` at the root would pass unnoticed.
    shutil.copy(WORKLOAD_TEMPLATES / "logo.png", templates / "secret.png")
    (templates / "link.png").symlink_to(tmp_path / "secret.png")
    return templates


@pytest.mark.parametrize(("engine", "html"), READERS_BY_ENGINE)
def test_a_file_that_is_missing_or_lies_elsewhere_is_refused_by_name(engine, html, folder):
    render = renderer(engine, folder).render
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = f"127.0.0.1:{server.getsockname()[1]}"
        secret = folder.parent / "secret.png"
        for url in (
            "none.png",
            "../secret.png",
            "link.png",
            secret.as_uri(),
            f"http://{host}/a",
            f"//{host}/a",
        ):
            assert url in refusal(render, job(html.format(url)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@both_engines
def test_addresses_are_relative_to_the_file_that_holds_them(engine, folder):
    (folder / "acme" / "css").mkdir(parents=True)
    (folder / "acme" / "css" / "a b.css").write_text('@import "../../shared.css";')
    (folder / "shared.css").write_bytes('\ufeffp::after { content: "é" }\r\n'.encode())
    data = base64.b64encode((folder / "secret.png").read_bytes()).decode()
    page = f"""<link rel=stylesheet href="css/a%20b.css?v=2"><p>caf</p>
        <img src="../secret.png"><img src="/secret.png"><img src="data:image/png;base64,{data}">"""
    (folder / "acme" / "page.html").write_text(page)
    document = renderer(engine, folder).render(job(input=Input(uri="acme/page.html")))
    assert text_of(document.data) == "café"
    assert document.uri_digests == (hashlib.sha256(page.encode()).hexdigest(),)
    assert document.sha256 == hashlib.sha256(document.data).hexdigest()


@both_engines
def test_damaged_and_oversized_images_are_refused(engine, folder):
    whole = (folder / "secret.png").read_bytes()
    (folder / "half.png").write_bytes(whole[: len(whole) // 2])
    (folder / "text.png").write_text("not found")
    Image.new("1", (9000, 9000)).save(folder / "vast.png")
    Image.new("L", (4, 4)).save(folder / "program.eps")
    render = renderer(engine, folder).render
    for name, cause in (("half.png", "damaged"), ("vast.png", "pixels")):
        detail = refusal(render, job(f"<img src={name}>"))
        assert name in detail and cause in detail
    for name in ("program.eps", "text.png"):
        assert "not supported" in refusal(renderer("auto", folder).render, job(f"<img src={name}>"))
    assert "no src" in refusal(render, job('<img src="{{ logo }}">', {"logo": ""}))


@both_engines
@pytest.mark.parametrize(
    ("html", "edge"),
    [
        (f"<p>{'IBAN' * 40}", "right"),
        ("<table style='width: 1500px'><tr><td>a<td style='text-align: right'>total</table>", "right"),
        ("<p style='margin-left: -100px'>address", "left"),
        ("<p style='position: absolute; top: -110px'>address", "top"),
        ("<p style='position: relative; top: 1100px'>address", "bottom"),
    ],
)
def test_text_cut_by_the_papers_edge_is_refused(engine, html, edge):
    assert f"cut by the {edge} edge" in refusal(renderer(engine).render, job(html))


@pytest.mark.parametrize(
    "style",
    [
        "position: absolute; left: -9999px",
        "overflow: hidden; white-space: nowrap",
        "visibility: hidden; white-space: nowrap",
        "white-space: nowrap; transform: scale(0.3); transform-origin: 0 0",
    ],
)
def test_text_that_the_author_hides_or_shrinks_is_no_loss(style):
    renderer("weasyprint")
    assert renderer().render(job(f"<p style='{style}'>{'word ' * 40}")).page_count == 1


def test_what_weasyprint_would_leave_out_is_refused():
    render = renderer("weasyprint").render
    table = "<table style='table-layout: fixed; width: 100%'><tr><td>a<tr><td>b<td>lost</table>"
    assert "more cells" in refusal(render, job(table))
    assert "right edge" in refusal(render, job("<p style='transform: translate(800px)'>a"))
    assert "U+A500" in refusal(render, job(SVG.format("<text y='10'>ꔀ</text>")))


ROWS = "".join(f"<tr><td>row{number}</td></tr>" for number in range(80))


@pytest.mark.parametrize("engine", ["auto", "weasyprint"])
@pytest.mark.parametrize(
    "html",
    [
        "<style>html, body, div {{ height: 100% }}</style><div><table>{}</table></div>",
        "<table style='float: left'>{}</table>",
        "<table align=right>{}</table>",
    ],
)
def test_what_a_browser_prints_whole_is_printed_whole(engine, html):
    renderer("weasyprint")
    assert len(text_of(renderer(engine).render(job(html.format(ROWS))).data).split()) == 80


@pytest.mark.parametrize("engine", ["auto", "weasyprint"])
@pytest.mark.parametrize(
    "html",
    [
        "<div style='height: 200px'><table>{}</table></div>",
        "<table style='position: absolute'>{}</table>",
        "<table style='position: fixed'>{}</table>",
        "<table><thead>{}</thead><tr><td></table>",
        "<table><tr><td><table style='float: left'>{}</table></table>",
    ],
)
def test_text_is_never_dropped_at_the_end_of_a_page(engine, html):
    renderer("weasyprint")
    try:
        document = renderer(engine).render(job(html.format(ROWS)))
    except JobError as error:
        assert "would be lost" in error.detail or "cut by the bottom edge" in error.detail
    else:
        assert len(set(text_of(document.data).split())) == 80


def test_text_that_layout_moves_or_shortens_on_purpose_is_no_loss():
    html = f"""<style>p::first-letter {{ color: red }} p::after {{ content: counter(pages) }}</style>
        <p style="hyphens: auto; width: 50px; text-transform: uppercase">straße hyphenation soft&shy;ware
        <span style="float: footnote">note</span><p style="line-clamp: 1">{"word " * 99}
        <p style="position: running(unused)">a<p style="font-size: 0">a<div style="columns: 2">a<br>b</div>
        <div style="height: 20px; overflow: hidden"><table>{ROWS}</table></div>
        <select><option>a<option>b</select><textarea>a</textarea><details><summary>a</summary>b</details>"""
    assert "note" in text_of(renderer("weasyprint").render(job(html)).data).lower()


@both_engines
def test_indenting_a_cells_text_does_not_make_it_wrap(engine):
    html = "<table><tr><td>\n  Total due\n</td></tr></table>"
    assert len({word.baseline for word in words(renderer(engine).render(job(html)).data)[0]}) == 1


def test_a_space_that_does_not_fit_before_an_inline_element_leaves_no_word_alone():
    render = renderer("weasyprint").render
    width_pt = words(render(job("<body style='margin: 0'>pay within days")).data)[0][-1].right - 56.25
    html = f"<p style='width: {width_pt + 1}pt'>pay within days <b>please</b>"
    baselines = [word.baseline for word in words(render(job(html)).data)[0]]
    assert baselines[0] == baselines[2] < baselines[3]


@pytest.mark.parametrize(
    ("size", "size_px"), [("calc(1.5rem + 2vw)", 42), ("max(9px, 2em)", 20), ("calc(1em + 2px)", 12)]
)
def test_math_in_a_font_size(size, size_px):
    page = "<style>@page { size: 700px; margin: 50px } html { font-size: calc(1rem + 4px) }</style>"
    html = f"{page}<body style='font-size: 10px'><p style='font-size: {size}'>a"
    assert words(renderer("weasyprint").render(job(html)).data)[0][0].size == pytest.approx(
        size_px * 0.75, 0.01
    )


def test_an_absurd_colspan_counts_as_a_thousand():
    html = "<table style='border-spacing: 0'><tr><td colspan=99999999>a<td>b</table>"
    assert text_of(renderer("weasyprint").render(job(html)).data) == "ab"


def test_pasted_line_ends_are_spaces_and_other_control_characters_are_named():
    assert text_of(renderer().render(job("<p>a\u2028b\u2029c")).data) == "a b c"
    assert "control character '\\x1b'" in refusal(renderer("weasyprint").render, job("<p>a\x1b"))


def test_a_long_table_with_sloppy_cells_is_not_taken_for_a_deep_one():
    limits.check_html("<table>" + "<tr><td><font size=2><b>a<br><td><svg><path/></svg>" * 10_000)


@both_engines
def test_limits_on_depth_and_pages(engine, monkeypatch):
    render = renderer(engine).render
    assert text_of(render(job("<div>" * (limits.MAX_HTML_DEPTH - 2) + "a")).data) == "a"
    for tags in ("<div>", "<nav>", "<table><tr><td>", "<ul><li>"):
        for depth in (limits.MAX_HTML_DEPTH, 300_000):
            assert "nested deeper" in refusal(render, job(tags * depth + "a"))
    monkeypatch.setattr(limits, "MAX_PAGES", 3)
    page = "<p style='break-before: page'>a"
    assert render(job(page * 3)).page_count == 3
    assert "limit of 3 pages" in refusal(render, job(page * 4))


@both_engines
@pytest.mark.parametrize(
    ("html", "locale", "language"),
    [("<p>a", "de-CH", "de-CH"), ("<html lang=fr>a", "en", "fr"), ("<html lang=en>a", "pl", "pl")],
)
def test_the_pdfs_language(engine, html, locale, language):
    with pikepdf.open(io.BytesIO(renderer(engine).render(job(html, locale=locale)).data)) as pdf:
        assert pdf.Root.Lang == language


def test_auto_hands_over_with_a_reason_and_reportlab_refuses_with_it():
    renderer("weasyprint")
    plain, grid = (renderer().render(job(html)) for html in ("<p>a", GRID))
    assert (plain.engine, plain.handover_reason) == ("reportlab", None)
    assert grid.engine == "weasyprint" and "grid" in grid.handover_reason
    assert "grid" in refusal(renderer("reportlab").render, job(GRID), code=Code.ENGINE_UNSUPPORTED)


def test_a_fault_in_the_fast_path_does_not_cost_the_document(monkeypatch):
    renderer("weasyprint")
    monkeypatch.setattr("nextpdf_cli.render.fast.render_html", lambda source: {}["secret"])
    assert renderer().render(job("<p>a")).handover_reason == "a fault in the fast path (KeyError)"
    assert "KeyError" in refusal(renderer("reportlab").render, job("<p>a"))


def test_only_a_job_that_needs_the_folder_is_stopped_by_its_absence(tmp_path):
    render = renderer("auto", tmp_path / "none").render
    assert render(job("<p>a")).page_count == 1
    for manifest in (job(template="a.html"), job("<img src=a.png>"), job(GRID + "<img src=a.png>")):
        with pytest.raises(Stop):
            render(manifest)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_without_pango_the_fast_path_works_and_the_rest_is_told_what_to_install():
    result = python(f"""
import cffi
def no_library(*arguments):
    raise OSError("cannot load library")
cffi.FFI.dlopen = no_library
from tests.render.jobs import *
print(renderer().render(job("<p>a")).engine)
print(refusal(renderer().render, job({GRID!r}), code=Code.ENGINE_UNSUPPORTED))
""")
    engine, detail = result.stdout.splitlines()
    assert engine == "reportlab" and "apt-get install libpango" in detail and "grid" in detail
    assert result.stderr == ""


def test_rendering_prints_nothing():
    renderer("weasyprint")
    html = "<p style='colour: secret; width: secret'><a href='#secret'>a\x7f</a> 😀<img src=secret.png>"
    result = python(f"""
import logging
logging.basicConfig(level="DEBUG")
from tests.render.jobs import *
refusal(renderer("weasyprint").render, job({html!r}))
""")
    assert result.stdout + result.stderr == ""


def test_importing_and_asking_for_versions_loads_no_library():
    code = "import sys, nextpdf_cli.render as render; render.library_versions(); print(*sys.modules)"
    assert not {"jinja2", "babel", "reportlab", "weasyprint", "PIL"} & set(python(code).stdout.split())
    assert "missing" not in library_versions().values()


@pytest.mark.parametrize(
    ("html", "named"),
    [
        ("<iframe src='terms.html'></iframe>", "<iframe>"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "MathML"),
    ],
)
def test_what_neither_engine_draws_is_refused_unless_hidden(html, named):
    render = renderer("weasyprint").render
    assert named in refusal(renderer().render, job(html))
    assert text_of(render(job(f"a<div hidden>{html}</div>")).data) == "a"


def test_a_reversed_list_counts_down():
    renderer("weasyprint")
    html = "<ol reversed style='list-style-position: inside'><li>a<li>b<li value=9>c<li>d</ol>"
    assert text_of(renderer().render(job(html)).data) == "4. a 3. b 9. c 8. d"
