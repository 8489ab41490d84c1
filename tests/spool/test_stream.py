import codecs
import gzip
import hashlib
import json
import random

import pytest

from nextpdf_cli.errors import Stop, UsageError
from nextpdf_cli.spool import Stream, lines
from tests.command import as_lines, jobs

CLEAN = as_lines(jobs(3)).encode()


def read(tmp_path, *contents, suffix=".jsonl"):
    paths = [tmp_path / f"{index}{suffix}" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return [line for batch in Stream(list(map(str, paths))).batches() for line in batch]


@pytest.mark.parametrize(
    "contents",
    [
        [CLEAN],
        [codecs.BOM_UTF8 + CLEAN],
        [CLEAN.replace(b"\n", b"\r\n")],
        [b"\n \n" + CLEAN.replace(b"\n", b" \t\n\n  ")],
        [CLEAN.rstrip()],
        [CLEAN.replace(b"\n", b"\n" + codecs.BOM_UTF8)],
        [*CLEAN.split(b"\n"), b""],
    ],
    ids=["clean", "bom", "crlf", "padded", "no last newline", "joined with cat", "several files"],
)
def test_a_spool_as_people_save_it_has_the_identity_of_a_clean_one(tmp_path, contents):
    found = read(tmp_path, *contents)
    assert [(line.offset, line.text) for line in found] == list(enumerate(CLEAN.splitlines(), 1))
    assert found[-1].input_hash == hashlib.sha256(CLEAN).digest()


def test_blank_lines_take_a_line_number_and_no_offset(tmp_path):
    assert [(line.offset, line.number) for line in read(tmp_path, b"\n{}\n\n{}\n")] == [(1, 2), (2, 4)]


def test_gzip_reads_like_plain_text(tmp_path):
    found = read(tmp_path, gzip.compress(CLEAN[:50]) + gzip.compress(CLEAN[50:]), suffix=".jsonl.gz")
    assert found[-1].input_hash == hashlib.sha256(CLEAN).digest()


def test_damaged_gzip_gives_no_line_at_all(tmp_path):
    packed = gzip.compress(as_lines(jobs(20_000)).encode(), compresslevel=0)
    (tmp_path / "a.gz").write_bytes(packed.replace(b"Document j1<", b"Document j7<"))
    with pytest.raises(Stop, match="damaged"):
        next(filter(None, Stream([str(tmp_path / "a.gz")]).batches()))


def test_gzip_without_its_end_is_cut_off(tmp_path):
    with pytest.raises(Stop, match="cut off"):
        read(tmp_path, gzip.compress(CLEAN)[:-6], suffix=".gz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(jobs(3)).encode(), "JSON array"),
        (json.dumps(jobs(3), indent=2).encode(), "JSON array"),
        (b"[" + CLEAN.rstrip().replace(b"\n", b",\n") + b"]", "JSON array"),
        (json.dumps(jobs(1)[0], indent=2).encode(), "pretty-printed"),
        (b"job_id,output\r\n1,a.pdf\r\n", "CSV"),
        (b"job_id|output\n1|a.pdf\n", "CSV"),
        (b'"id";"file"\n1;a.pdf\n', "CSV"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.decode().encode("utf-16-be"), "UTF-16"),
        (gzip.compress(CLEAN), "compressed"),
        (b"%PDF-1.7\n1 0 obj\n", "not text"),
        (CLEAN.replace(b"\n", b"\r"), "CR alone"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_gets_one_message(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize("first", [b"{", b'{"job_id": ', b"oops, sorry", b"[1, 2]", b'[{"job_id": 1}]'])
def test_a_broken_first_line_is_only_a_broken_line(tmp_path, first):
    assert len(read(tmp_path, first + b"\n" + CLEAN)) == 4


def test_lines_do_not_depend_on_how_the_bytes_arrive(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 40)
    long_line = b'"' + b"x y" * 30 + b'"'
    content = b"  {}\r\n\n \t" + long_line + b"   \r\n[1]"
    expected = [b"{}", b"", hashlib.sha256(long_line).hexdigest().encode(), b"[1]"]
    for seed in range(50):
        size = random.Random(seed).randint(1, 20)
        chunks = (content[start : start + size] for start in range(0, len(content), size))
        assert [line for batch in lines.split_lines(chunks) for line in batch] == expected, seed
