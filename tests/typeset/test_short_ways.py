"""A short way gives what the general one does, and nothing that is remembered changes a byte."""

import io
import random

import pikepdf
import pytest

from tests.command import WORKLOAD_TEMPLATES
from tests.render.jobs import job, renderer
from tests.typeset.documents import pdf_of
from tests.typeset.reading import stray_share, text_of, word_differences

TEXT = "Please pay within thirty days, and quote INV-2026-0042 as the well-known reference"


def fresh():
    """Renders HTML, and has seen no document yet."""
    own = renderer("reportlab", WORKLOAD_TEMPLATES)
    return lambda html: own.render(job(html)).data


def link_edges(pdf):
    with pikepdf.open(io.BytesIO(pdf)) as file:
        return [float(edge) for page in file.pages for link in page.Annots for edge in link.Rect]


@pytest.mark.parametrize("align", ["left", "right", "center", "justify"])
def test_lines_with_links_are_set_as_by_the_general_way(align):
    paragraphs = "".join(
        f'<p style="width:{width}px">See <a href="https://example.com/{width}">{TEXT}</a>, or '
        f'<a href="mailto:a@example.com"><b>write</b></a><br><a href="tel:1">call</a> {TEXT}.</p>'
        for width in range(90, 400, 37)
    )
    html = f"<!doctype html><body style='text-align:{align}'>{paragraphs}"
    # An empty box shows nothing, but no short way takes it.
    short, general = pdf_of(html), pdf_of(html.replace("</p>", "<span></span></p>"))
    assert word_differences(short, general, tolerance_px=0.05) == []
    assert stray_share(short, general) == 0
    assert link_edges(short) == pytest.approx(link_edges(general), abs=0.05)


def running_text(chance, count):
    words = (*TEXT.split(), "AVAIL", "Wave,", "re\xadsend", "1\xa0km", "Plzeň", "<br>", "<i>in</i>side")
    marked = ("{}",) * 12 + ("<b>{} </b>", "<small> {}</small>", "<nobr>{} too</nobr>")
    return " ".join(chance.choice(marked).format(chance.choice(words)) for _ in range(count))


@pytest.mark.parametrize(
    "style",
    [
        "line-height:1.4",
        "line-height:1.4;text-align:justify",
        "line-height:20.3px;text-align:justify;text-decoration:underline;letter-spacing:-.02em",
        "text-align:center",
        "line-height:1.2;text-align:right;font-family:serif",
    ],
)
def test_running_text_is_set_as_by_the_general_way(style):
    chance = random.Random(style)
    texts = [running_text(chance, 40) for _ in range(6)] + [" ".join(chance.choices(TEXT.split(), k=70))] * 4
    paragraphs = "".join(f'<p style="width:{chance.randrange(120, 500)}px">{text}</p>' for text in texts)
    html = f"<!doctype html><body style='{style}'>{paragraphs}"
    short, general = pdf_of(html), pdf_of(html.replace("</p>", "<span></span></p>"))
    assert word_differences(short, general, tolerance_px=0.05) == []


def test_a_paragraph_that_is_wrapped_in_several_goes_keeps_each_word():
    words = [f"word{number}" for number in range(2000)]
    html = f"<!doctype html><p style='font-size:6px;line-height:1.2'>{' '.join(words)}</p>"
    assert text_of(pdf_of(html)).split() == words


@pytest.mark.parametrize("style", ["", "text-transform:capitalize", "display:list-item", "float:right"])
def test_a_lone_text_is_set_as_by_the_general_way(style):
    block = f'<div style="max-width:200px;margin-left:40px;{style}">\n  {TEXT}\t \n{TEXT} </div>'
    html = f"<!doctype html>{block * 3}"
    assert pdf_of(html) == pdf_of(html.replace("</div>", "<!-- --></div>"))


@pytest.mark.parametrize("borders", ["collapse", "separate"])
@pytest.mark.parametrize(
    "rule",
    [
        "tr{box-shadow:0 0 0 3px red}",
        "tr{box-shadow:inset 0 -4px red;background:tan}",
        "tr{background:tan}td{border-radius:9px}",
        "td{background:red content-box}",
        "td{background:red padding-box;border:5px solid transparent}",
    ],
)
def test_plain_rows_are_painted_as_by_the_general_way(rule, borders):
    rows = "<tr><td>Steel bracket</td><td></td><td>19.90</td></tr>" * 3
    table = f'<table cellpadding="5" cellspacing="8" style="border-collapse:{borders}">{rows}</table>'
    html = f"<!doctype html><style>{rule}</style>{table}"
    assert stray_share(pdf_of(html), pdf_of(html.replace("</td>", "<!-- --></td>"))) == 0


def test_list_items_are_set_as_by_the_general_way():
    rules = ".red::marker{color:red} .own::marker{content:'-'} .more::after{content:'!'}"
    items = "".join(f'<li class="{name}">{TEXT}</li>' for name in ("", "red", "own", "more") * 2)
    html = f"<!doctype html><style>{rules}</style><ul>{items}</ul><ol>{items}</ol>"
    assert pdf_of(html) == pdf_of(html.replace("</li>", "<!-- --></li>"))


@pytest.mark.parametrize("font", ["sans-serif", "serif", "monospace"])
def test_figures_are_the_same_however_many_came_before(font):
    def figures(seed, count):
        rng = random.Random(seed)
        forms = ["£#,###.##", "-##,##\xa0€", "####-##-##", "AV##/#", "(#.##)", "##.#%"]
        texts = (
            "".join(rng.choice("01123456789") if one == "#" else one for one in form)
            for form in forms * count
        )
        cells = "".join(f"<tr><td>{text}</td><td>on {text}</td></tr>" for text in texts)
        return f"<!doctype html><table style='font-family:{font};width:1px'>{cells}</table>"

    seasoned = fresh()
    seasoned(figures(1, 100))
    assert seasoned(figures(2, 4)) == fresh()(figures(2, 4))


def test_justified_lines_are_the_same_whichever_words_were_measured_before():
    chance = random.Random(1)
    words = [*TEXT.split()[:7], "a", "I", "To", "(net)", "“paid”", "info@example.com", "(gross)", "(VAT)"]
    styles = ["font-family:serif", "font-family:serif;font-size:20px", "font-size:10pt", "font-size:15px"]
    paragraphs = "".join(
        f'<p style="{chance.choice(styles)};text-align:justify;width:{chance.randrange(1500, 4000) / 10}px">'
        + " ".join(chance.choices(words, k=80))
        for _ in range(400)
    )
    rows = "".join(f"<tr><td>{word} a" for word in words)
    seasoned = fresh()
    seasoned(
        "<!doctype html>" + "".join(f'<table style="{style};width:10px">{rows}</table>' for style in styles)
    )
    assert seasoned(f"<!doctype html>{paragraphs}") == fresh()(f"<!doctype html>{paragraphs}")
