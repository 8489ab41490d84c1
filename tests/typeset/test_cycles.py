"""A worker holds many documents at a time, so each must be freed at its end, with no garbage collector."""

import gc

from selectolax.lexbor import LexborHTMLParser

from tests.render.jobs import job, renderer
from tests.typeset.cases import CASES
from tests.typeset.svg.sheets import SHEETS, page_of

PAGE_NUMBER = "<style>b::after { content: counter(page) }</style><p style='position: fixed'><b>Page</b></p>a"


def parsed_documents():
    return sum(type(each) is LexborHTMLParser for each in gc.get_objects())


def test_no_document_outlasts_its_rendering():
    pages = [page_of(lines[:9], as_files) for lines in SHEETS.values() for as_files in (False, True)]
    pages += [PAGE_NUMBER, *[case.html for case in CASES if "tile.png" not in case.line][::10]]
    render, kept = renderer().render, []
    gc.collect()
    gc.freeze()
    gc.disable()
    try:
        for page in pages:
            render(job(page))
            if parsed_documents():
                kept.append(page)
            gc.freeze()
    finally:
        gc.unfreeze()
        gc.enable()
    assert kept == []
