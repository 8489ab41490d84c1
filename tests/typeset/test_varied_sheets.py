"""Where jobs print their values into a stylesheet, each gets its own, whichever jobs came before it."""

import random

import pytest

from tests.command import WORKLOAD_TEMPLATES
from tests.render.jobs import job, renderer

SHEET = """/* — */ h1 {{ color: {0} }} {filler} p {{ margin: {1}px }} p::before {{ content: "{2}" }} {filler}
td {{ padding: {3}px }} body {{ font-size: {4}px }}"""
BODY = (
    "<h1>Bill</h1><p>Due <b>today</b></p><table><tr><td>Pump</td><td>19.90</td></tr></table><div>Thanks</div>"
)
VALUES = (("red", "navy", "#123"), (0, 12), ("-", "no. "), (1, 10), (16, 16, 16, 9))


@pytest.mark.parametrize("filler_rules", [0, 600], ids=["short", "long"])
def test_no_byte_depends_on_an_earlier_job(filler_rules):
    chance = random.Random(1)
    filler = "".join(f".unused-{number} {{ top: 0 }}" for number in range(filler_rules))
    seasoned = renderer("reportlab", WORKLOAD_TEMPLATES)
    sheets = [SHEET.format(*map(chance.choice, VALUES), filler=filler) for _ in range(10)]
    jobs = [job(f"<!doctype html><style>{sheet}</style>{BODY}") for sheet in dict.fromkeys(sheets)]
    expected = [renderer("reportlab", WORKLOAD_TEMPLATES).render(each).sha256 for each in jobs]
    assert len(set(expected)) == len(jobs)
    for at in chance.choices(range(len(jobs)), k=60):
        assert seasoned.render(jobs[at]).sha256 == expected[at]
