"""Whatever goes in, only a PDF, a hand-over or a named refusal comes out, and soon."""

import io
from collections import Counter
from contextlib import suppress

import pikepdf
import pytest

from nextpdf_cli.errors import Code, HandOver, JobError
from nextpdf_cli.render import fast
from nextpdf_cli.render.fast.layout.fragments import RowCopy
from nextpdf_cli.render.fast.style import cascade, document
from tests.render.fast.hostile_documents import SECRET, hostile_document
from tests.render.oracle import fast_pdf, text_of


@pytest.mark.parametrize("start", [0, 300])
def test_hostile_documents(start):
    outcomes = Counter()
    for seed in range(start, start + 300):
        try:
            data = fast_pdf(hostile_document(seed))
        except HandOver as handover:
            assert SECRET not in handover.reason, seed
            outcomes["handed over"] += 1
        except JobError as error:
            assert error.code is Code.RENDER_EXCEPTION
            outcomes["refused"] += 1
        else:
            with pikepdf.open(io.BytesIO(data), attempt_recovery=False) as pdf:
                assert pdf.check_pdf_syntax() == [], seed
            outcomes["rendered"] += 1
    assert outcomes["rendered"] > 75


def written_in(box):
    if getattr(box, "texts", None):
        return "".join(box.texts)
    return getattr(box, "text", "") * bool(box.style.font.size) + "".join(map(written_in, box.children))


def shown_in(fragment):
    texts = fragment.box.texts if isinstance(fragment, RowCopy) else [getattr(fragment, "text", "")]
    return "".join([*texts, *map(shown_in, fragment.children)])


def test_layout_loses_no_text_of_a_hostile_document(monkeypatch):
    lay_out, checked = fast.lay_out, []

    def watched(root, *rest):
        pages = lay_out(root, *rest)
        shown = "".join(shown_in(page.root) for page in pages)
        checked.append(Counter(written_in(root).replace(" ", "")) - Counter(shown))
        return pages

    monkeypatch.setattr(fast, "lay_out", watched)
    for seed in range(600, 1000):
        html = hostile_document(seed)
        with suppress(HandOver, JobError):
            fast_pdf(html)
            assert not checked[-1], seed
    assert len(checked) > 100


DOUBLING_VARIABLES = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(40))


@pytest.mark.parametrize(
    "html",
    [
        '<div style="display: flex; padding: 1px"><p>a<br>b</p>' * 40,
        '<span style="display: inline-block; padding-right: 1px"><b style="padding-right: 1px">' * 40 + "a",
        f'<p style="--v0: 1px; {DOUBLING_VARIABLES} margin: var(--v40)">a',
        "<table><tr>" + '<td colspan="1000">a' * 2000,
        f'<p style="width: {"calc(" * 5000}1px{")" * 5000}">a',
        '<p style="width: 1e999px; line-height: 1e999">a',
        "<style>@page { margin: 50% }</style>a",
    ],
    ids=["flex", "inline-blocks", "variables", "columns", "brackets", "infinity", "no room"],
)
def test_what_would_take_for_ever_is_handed_over(html):
    with pytest.raises(HandOver):
        fast_pdf(html)


def test_a_stylesheet_that_imports_itself_is_handed_over(tmp_path):
    (tmp_path / "a.css").write_text('@import "a.css";')
    with pytest.raises(HandOver, match="very many stylesheets"):
        fast_pdf('<link rel="stylesheet" href="a.css">a', tmp_path)


@pytest.mark.parametrize("cells", ["<td>{}", "<td><b>{}</b>"])
def test_a_row_cut_by_the_papers_edge_is_refused(cells):
    with pytest.raises(JobError, match="cut by the right edge"):
        fast_pdf(f"<table><tr>{cells.format('x' * 100)}</table>")


def test_an_edited_stylesheet_takes_effect(tmp_path):
    html = '<link rel="stylesheet" href="a.css"><p>a'
    for word in ("one", "three"):
        (tmp_path / "a.css").write_text(f'p::after {{ content: "{word}" }}')
        assert text_of(fast_pdf(html, tmp_path)) == f"a{word}"


def test_styles_that_differ_in_every_document_do_not_pile_up():
    for number in range(40):
        cells = "".join(f'<p class="c{number}-{at}" style="--n: {number}.{at}"></p>' for at in range(200))
        fast_pdf(f"<style>p {{ order: {number % 20} }}</style>{cells}")
    assert sum(one.size for one in document._cascades.values()) <= 3 * cascade.MAX_STATES
