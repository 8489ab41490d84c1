import subprocess
import sys

import pytest

from nextpdf_cli.commit import StoreOptions, open_store, parse_target
from nextpdf_cli.errors import Code, JobError, UsageError
from nextpdf_cli.manifest.model import Output


def refusal(target, key, scheme=None, container=None):
    with pytest.raises(JobError) as caught:
        parse_target(target).key_for(Output(key=key, scheme=scheme, container=container))
    return caught.value.code


def test_every_spelling_of_a_folder_is_one_target(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "my\u00a0out %41 #1"
    (tmp_path / "link").symlink_to(root)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    target = parse_target(root.name)
    assert target.locate("a.pdf") == ("file", str(root), "a.pdf")
    for spelling in (target.uri, f"{root}/", "./link", "~/link", f"file://localhost{tmp_path}/link"):
        assert parse_target(spelling) == target


@pytest.mark.parametrize(
    ("given", "uri", "located"),
    [
        ("s3://b/p/q/", "s3://b/p/q", ("s3", "b", "p/q/k")),
        ("S3://b/", "s3://b", ("s3", "b", "k")),
        ("gcs://b/100% sure", "gs://b/100% sure", ("gs", "b", "100% sure/k")),
        ("memory://", "memory://", ("memory", "", "k")),
    ],
)
def test_canonical_forms(given, uri, located):
    target = parse_target(given)
    assert (target.uri, target.locate("k")) == (uri, located)
    assert parse_target(uri) == target


@pytest.mark.parametrize(
    "uri",
    [
        *(
            "",
            " ",
            "out\n",
            "out\udcff",
            "s3:/b",
            "s3://",
            "s3://b//p",
            "s3://b/../p",
            "s3://b/" + "p" * 1001,
        ),
        *("s3://id:hunter2@b", "https://id:hunter2@host/b", "file://out", "file:///a%00", "memory://x"),
    ],
)
def test_bad_targets_are_refused_without_showing_a_secret(uri):
    with pytest.raises(UsageError, match="--target") as caught:
        parse_target(uri)
    assert "hunter2" not in str(caught.value)


def test_outputs_inside_a_folder(tmp_path):
    (tmp_path / "alias").symlink_to(tmp_path / "out")
    target = parse_target(str(tmp_path / "out"))
    assert target.key_for(Output(key="a/b.pdf")) == "a/b.pdf"
    for container in ("a", "a/", "./a", f"{tmp_path}/out/a", f"{tmp_path}/alias/a"):
        assert target.key_for(Output(key="b.pdf", scheme="file", container=container)) == "a/b.pdf"
    assert target.key_for(Output(key=f"{tmp_path}/out/b.pdf"[1:], scheme="file", container="/")) == "b.pdf"


def test_outputs_inside_a_bucket():
    assert parse_target("gcs://b/p").key_for(Output(key="p/a.pdf", scheme="gs", container="b")) == "a.pdf"


@pytest.mark.parametrize(
    "case",
    [
        ("/srv/out", "a.pdf", "file", ".."),
        ("/srv/out", "a.pdf", "file", "/srv/out2"),
        ("/srv/out", "out", "file", "/srv"),
        ("/srv/out", "a.pdf", "s3", "b"),
        ("s3://b/p", "p2/a.pdf", "s3", "b"),
        ("s3://b/p", "p", "s3", "b"),
        ("s3://b/p", "p/a.pdf", "s3", "c"),
        ("s3://b/p", "p/a.pdf", "gs", "b"),
        ("s3://b/p", "a.pdf", "file", "p"),
        ("memory://", "a.pdf", "file", "/srv"),
    ],
)
def test_outputs_outside(case):
    assert refusal(*case) is Code.TARGET_UNSUPPORTED


@pytest.mark.parametrize(
    "case",
    [
        ("/srv/out", ".nextpdf"),
        ("/srv/out", ".NextPDF/lock"),
        ("/srv/out", "inner/.nextpdf/staging-1/a.pdf"),
        ("/srv/out", "lock", "file", "a/../.nextpdf"),
        ("s3://b/p", "p/.nextpdf/probe", "s3", "b"),
        ("/srv/out", "é" * 128),
        ("/srv/out", "a/" * 2048 + "b"),
        ("s3://b/p", "é" * 511 + "a"),
    ],
)
def test_reserved_and_overlong_keys(case):
    assert refusal(*case) is Code.MANIFEST_INVALID


def test_keys_at_the_limit():
    for target, key in (("/srv/out", "a/" + "b" * 255), ("s3://b/p", "é" * 511)):
        assert parse_target(target).key_for(Output(key=key)) == key


@pytest.mark.parametrize("uri", ["out", "memory://"])
def test_bucket_options_are_refused_elsewhere(uri):
    with pytest.raises(UsageError, match="--storage-class"):
        open_store(parse_target(uri), StoreOptions(storage_class="GLACIER"))


def test_no_sdk_is_loaded_until_a_bucket_is_opened():
    script = """
import sys
from nextpdf_cli import commit
commit.parse_target("s3://b"), commit.parse_target("gs://b")
commit.open_store(commit.parse_target("out"), commit.StoreOptions())
assert not {"botocore", "google.auth", "urllib3"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
