"""The fast path never approximates: on each idiom it gives WeasyPrint's result, or hands over."""

from pathlib import Path

import pytest

from tests.render.oracle import need_weasyprint
from tests.render.random_runner import FAULTS, Judge

FILLERS = {
    "LOREM": "Goods remain our property until they are paid for in full, and interest is due on late "
    "payments from the thirtieth day after the date of this invoice.",
    "ROWS": "".join(f"<tr><td>Item {number}<td>{number * 7}.50</tr>" for number in range(60)),
    "CELLS": "<tr><td>Steel bracket<td>4<td>19.90</tr><tr><td>Cable<td>120<td>7.25</tr>",
}
LINES = Path(__file__).with_name("idioms.txt").read_text("utf-8").splitlines()
IDIOMS = {number: line for number, line in enumerate(LINES, 1) if line and not line.startswith("#")}


def expanded(html):
    for name, filler in FILLERS.items():
        html = html.replace(name, filler)
    return html


@pytest.mark.parametrize("number", IDIOMS, ids="line{}".format)
def test_same_or_handed_over(number):
    need_weasyprint()
    verdict = Judge(checks_source=False).verdict(expanded(IDIOMS[number]))
    assert verdict.kind not in FAULTS, f"{verdict.detail}\n{IDIOMS[number]}"
