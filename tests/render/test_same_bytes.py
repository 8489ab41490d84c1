"""A manifest gives the same bytes in any process, order, folder, zone and locale, on any host's fonts."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nextpdf_cli.typeset import typesetter
from nextpdf_cli.typeset.steps import at_once, in_turns
from tests.command import WORKLOAD_TEMPLATES
from tests.crash.rig import SOAKING
from tests.render.fontfiles import square_font
from tests.render.jobs import ENGINES, job, need_weasyprint, renderer
from tests.typeset.cases import CASES
from tests.typeset.reading import text_of
from tests.workloads.make_spool import manifests

FACE = "<style>@font-face {{ font-family: Brand; src: url({}) }}</style>"
BRANDED = "<p style='font-family: Brand, Arial'>abc б ș <img src=logo.png>"
ATTACHING = "<link rel=attachment href=business.css><a rel=attachment href=logo.png>a</a>"
PAGES = [
    "<a href=b.html>b</a>",
    BRANDED,
    FACE.format("wide.ttf") + BRANDED,
    FACE.format("narrow.woff") + BRANDED,
    "<p style='font-family: serif'>Żółć <b>Ελένη</b> <code>бгд</code> ★ 請",
    "<p>ใบแจ้งหนี้ فاتورة חשבונית बीजक",
    "<div style='display: grid; opacity: .5; background: linear-gradient(red, blue)'><h1>a</h1></div>",
    "<svg width=90 height=30><text y=20 font-family=Arial>svg б</text></svg>",
    "<style>@page { @top-left { content: 'bilgisi'; text-transform: uppercase } }</style><q>a</q>",
    "<p style='hyphens: auto; width: 5em; font: small-caps 1em system-ui'>bilgisi international бгд",
    "<img src='{{ 'a' | qr }}'> {{ '2026-10-03T23:30:00Z' | date('LLLL LLL MMMM cccc d HH') }}",
]


def digests(engine, templates, step):
    """Of the documents in one shuffled order, or in its reverse, so that each two meet both ways round.

    The second time they pass through each stage together, as in a worker.
    """
    is_quick = engine == "reportlab"
    locales = ("en", "sr", "tr") if is_quick else ("sr",)
    jobs = [job(page, {}, locale=locale) for page in PAGES for locale in locales]
    jobs += [job(PAGES[-1], {}, locale=locale) for locale in ("de", "he", "no", "fr", "ru", "pl")]
    for kind in ("invoice", "letter"):
        jobs += [
            job(None, m["variables"], template=m["template"], locale=m["locale"])
            for m in manifests(kind, 1 + is_quick)
        ]
    if is_quick:
        cases = [case.html for case in CASES if "tile.png" not in case.line][:: 1 if SOAKING else 20]
        jobs += [job(html, locale=locales[at % 3]) for at, html in enumerate(cases)]
    else:
        jobs.append(job(ATTACHING))
    own = renderer(engine, Path(templates))
    order = random.Random(1).sample(range(len(jobs)), len(jobs))[:: int(step)]
    works = [own.steps(jobs[index]) for index in order]
    documents = map(at_once, works) if step == "1" else in_turns(works, lambda: True)
    return sorted((index, document.sha256) for index, document in zip(order, documents, strict=True))


@pytest.mark.long
@pytest.mark.parametrize("engine", ENGINES)
def test_same_bytes(engine, tmp_path):
    if engine == "weasyprint":
        need_weasyprint()
    first = shutil.copytree(WORKLOAD_TEMPLATES, tmp_path / "templates")
    (first / "wide.ttf").write_bytes(square_font("Wide", "abc", 2000))
    (first / "narrow.woff").write_bytes(square_font("Narrow", "abc", 400, flavor="woff"))
    (first / "fonts").mkdir()
    (first / "fonts" / "han.ttf").write_bytes(square_font("Han", "請"))
    second = shutil.copytree(first, tmp_path / "other place" / "шаблоны", copy_function=shutil.copy)
    (host := tmp_path / "host").mkdir()
    for family in ("Arial", "Noto Sans", "Brand"):
        (host / f"{family}.ttf").write_bytes(square_font(family, "abcб請"))
    (host / "fonts.conf").write_text(f"<fontconfig><dir>{host}</dir><cachedir>{host}</cachedir></fontconfig>")
    elsewhere = {
        "PYTHONHASHSEED": "2",
        "TZ": "Pacific/Kiritimati",
        "LANGUAGE": "sr",
        "PANGO_LANGUAGE": "ja",
        "FC_LANG": "ar",
        "LC_ALL": "C.UTF-8",
        "SOURCE_DATE_EPOCH": "1",
        "FONTCONFIG_FILE": str(host / "fonts.conf"),
    }
    found = []
    for step, templates, environment in ((1, first, {"PYTHONHASHSEED": "1"}), (-1, second, elsewhere)):
        command = [sys.executable, "-m", "tests.render.test_same_bytes", engine, templates, str(step)]
        output = subprocess.check_output(command, env=os.environ | environment, cwd=Path(__file__).parents[2])
        found.append(json.loads(output))
    assert found[0] == found[1]


def test_a_page_rule_follows_its_own_jobs_language_and_data():
    render = renderer().render
    page = "<style>@page { @top-left { content: 'bilgisi {{ n }}'; text-transform: uppercase } }</style>a"
    for locale, number, head in (
        ("en", "A-1", "BILGISI"),
        ("tr", "A-1", "BİLGİSİ"),
        ("en", "B-}2", "BILGISI"),
    ):
        assert text_of(render(job(page, {"n": number}, locale=locale)).data) == f"{head} {number} a"


def test_a_document_is_the_same_when_the_caches_are_emptied(monkeypatch):
    monkeypatch.setattr(typesetter, "_MAX_CACHED_WORDS", 0)
    render = renderer(watermark="COPY Ж").render
    assert len({render(job("<b>In the watermark's font: Ж</b>")).sha256 for _ in range(40)}) == 1


if __name__ == "__main__":
    print(json.dumps(digests(*sys.argv[1:])))
