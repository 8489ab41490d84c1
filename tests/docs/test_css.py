"""Each example of docs/css.md does what its heading says."""

import re

import pytest

from nextpdf_cli.assets import Assets
from nextpdf_cli.render.folder import TemplatesFolder
from nextpdf_cli.typeset.faults import Findings, Unsupported
from nextpdf_cli.typeset.steps import at_once
from nextpdf_cli.typeset.typesetter import Source, Typesetter
from tests.command import WORKLOAD_TEMPLATES
from tests.docs.pages import text_of

FOLDER = TemplatesFolder(Assets(WORKLOAD_TEMPLATES))


def examples(heading):
    section = text_of("docs/css.md").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    head, _, *rows = (row.split(" | ") for row in re.findall(r"(?m)^\| ?(.*?) ?\|$", section))
    assert rows
    return [row[head.index("Example")].strip("`") for row in rows]


@pytest.fixture(scope="module")
def findings_of():
    typesetter = Typesetter(FOLDER.library())

    def findings_of(html):
        findings = Findings(exhaustive=True)
        at_once(typesetter.typeset(Source(html=f"<!DOCTYPE html>{html}", folder=FOLDER), findings))
        return findings

    return findings_of


@pytest.mark.parametrize("html", examples("What is supported"))
def test_supported(findings_of, html):
    findings = findings_of(html)
    assert not findings.refusals
    assert not findings.left_out


@pytest.mark.parametrize("html", examples("What is left out"))
def test_left_out(findings_of, html):
    findings = findings_of(html)
    assert not findings.refusals
    assert findings.left_out


@pytest.mark.parametrize("html", examples("What is not supported"))
def test_not_supported(findings_of, html):
    assert isinstance(findings_of(html).refusals[0], Unsupported)


@pytest.mark.parametrize("html", examples("Documents that would be spoiled"))
def test_spoiled(findings_of, html):
    assert not isinstance(findings_of(html).refusals[0], Unsupported)
