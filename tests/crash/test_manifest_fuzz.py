"""Whatever a line holds, it gets an outcome: a PDF or a named refusal, and never a stopped run."""

import json
import random
from collections import Counter

import pytest

from nextpdf_cli.commit import parse_target
from nextpdf_cli.errors import Code, JobError
from nextpdf_cli.processor.requests import RequestReader
from nextpdf_cli.records import Line
from nextpdf_cli.settings import Settings
from tests.crash.rig import SOAKING
from tests.crash.sites import Site

_TEXTS = [
    "", " ", ".", "..", "/", "a/", "//", "a", "note.html", "é", "e\u0301", "\U0001f4a5", "\ud800", "\udfff",
    "\0", "\n", "\u2028", "\ufeff", "\uffff", "\x85", "%00", "%ff", "%2e%2e", "\\", "'", '"', "{{",
    "{{ a.b }}", "<", ":", "file://", "file:///", "s3://", "gs://b/", "memory://", "file", "s3", ".nextpdf",
    ".NEXTPDF/a", "x" * 255, "é" * 200, "x" * 1025, "de-DE", "zz", "en-u-nu-arab", "sha256:", "0" * 64,
    "pdfa-3b", "b-b", "text/xml", "Data",
]  # fmt: skip
_NUMBERS = [
    "0",
    "-0",
    "1",
    "-1",
    "1.10",
    "1e100",
    "1E-100",
    "1e101",
    str(2**63),
    str(-(2**64)),
    "9" * 100,
    "NaN",
]
_SOUND = [
    {"template": "note.html", "variables": {"number": 1}, "locale": "de", "idempotency_key": "k"},
    {"input": {"inline": "<p>{{ a }} {{ n | number }}"}, "variables": {"a": "b", "n": 1}, "locale": "fr"},
    {
        "input": {"uri": "note.html", "contentHash": None},
        "output": {"scheme": "file", "container": "c", "key": "k"},
    },
    {"input": {"inline": "x"}, "metadata": {"tenant_id": "t", "document_id": "d"}, "overwrite": True},
    {
        "input": {"inline": "x"},
        "attachments": [{"name": "a", "inline": "b", "mime_type": "a/b"}, {"name": "b", "uri": "note.html"}],
    },
    {"input": {"inline": "x"}, "password": "p", "linearize": False, "conformance": None},
    {"input": {"inline": "x"}, "signature": {"level": "b-b", "signer": "s"}},
]


def _value(chance, depth=0):
    """As JSON text."""
    kind = chance.choice(["text"] * 6 + ["number"] * 2 + ["word"] + ["list", "object"] * (depth < 2))
    if kind == "text":
        return json.dumps("".join(chance.choices(_TEXTS, k=chance.choice([1, 1, 2, 3]))))
    if kind in ("number", "word"):
        return chance.choice(_NUMBERS if kind == "number" else ["null", "true", "false"])
    items = [_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind == "list":
        return f"[{','.join(items)}]"
    return "{" + ",".join(f"{json.dumps(chance.choice(_TEXTS))}:{item}" for item in items) + "}"


def _bent(chance, tree, rate):
    if chance.random() < rate:
        return _value(chance)
    if isinstance(tree, list):
        return f"[{','.join(_bent(chance, item, rate) for item in tree)}]"
    if isinstance(tree, dict):
        pairs = [pair for pair in tree.items() for _ in range(chance.choices([0, 1, 2], [1, 60, 1])[0])]
        return "{" + ",".join(f'"{name}":{_bent(chance, item, rate)}' for name, item in pairs) + "}"
    return json.dumps(tree)


def random_line(seed):
    chance = random.Random(seed)
    tree = {"job_id": seed, "output": f"{seed}.pdf", **chance.choice(_SOUND)}
    line = bytearray(_bent(chance, tree, chance.choice([0.05, 0.15, 0.3])).encode())
    while chance.random() < 0.2:
        at = chance.randrange(len(line) + 1)
        line[at : at + chance.choice([0, 1, 9])] = chance.choice(
            [chance.randbytes(1), b"\xed\xa0\x80", b"\\u", b""]
        )
    return bytes(line).replace(b"\n", b" ")


@pytest.mark.parametrize("target", ["out", "s3://b/p"])
def test_the_reader_gives_a_request_or_a_named_refusal(tmp_path, target):
    settings = Settings(templates=Site(tmp_path).root / "templates")
    reader, results = RequestReader(settings, parse_target(target).key_for, 1, b"secret"), Counter()
    for seed in range(50_000 if SOAKING else 5000):
        line = random_line(seed)
        try:
            result = reader.read(Line(1, line, "spool", 1)).result
            assert result is None or (isinstance(result, JobError) and result.detail)
        except Exception as error:
            error.add_note(f"seed {seed}: {line!r}")
            raise
        results[result and result.code] += 1
    assert min(results[None], results[Code.MANIFEST_INVALID]) > 500 and results[Code.TARGET_UNSUPPORTED]


def test_a_run_of_random_lines_finishes_and_reports(rig, tmp_path):
    site = Site(tmp_path / "site")
    command = site.run_command([], "--engine", "reportlab", "--emit-skipped")
    lines = [b"{}", *(random_line(seed) for seed in range(5000 if SOAKING else 1200))]
    (site.root / "r.jsonl").write_bytes(b"\n".join([*lines, b""]))
    for arguments, code in [
        (command, 3),
        (["validate", "r.jsonl", "--json"], 3),
        (["dlq", "list", "--limit", len(lines)], 0),
        (["dlq", "list", "--json"], 0),
        (["checkpoint", "show", "r", "--keyed-state", "--json"], 0),
        (["outbox", "drain"], 0),
        (["verify", "r"], 0),
    ]:
        ending = rig(site, *arguments)
        assert ending.code == code, ending.stderr
        if "--json" in arguments or "drain" in arguments:
            assert [json.loads(line) for line in ending.stdout.split("\n")[:-1]]
    saved = site.saved()
    assert len(saved.events) == len(saved.outcomes) > 0.99 * len(lines)
    assert not [path for path in (site.root / "b").iterdir() if path != site.out], "a write left the target"
    details = rig(site, "dlq", "list", "--json").stdout
    assert "the engine failed" not in details, details[details.index("the engine failed") - 400 :][:700]
