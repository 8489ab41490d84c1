import errno
import hashlib
import os
import shutil

import pytest

from nextpdf_cli import assets as module
from nextpdf_cli.assets import MAX_FILE_BYTES, Assets
from nextpdf_cli.errors import JobError, Stop


@pytest.fixture
def root(tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "templates-other").mkdir()
    (tmp_path / "templates-other" / "secret").write_text("secret")
    folder = tmp_path / "templates"
    (folder / "sub").mkdir(parents=True)
    (folder / "sub" / "a.css").write_text("a")
    (folder / "inside").symlink_to("sub/a.css")
    (folder / "out").symlink_to("../secret")
    (folder / "sibling").symlink_to("../templates-other")
    (folder / "sub" / "loop").symlink_to("..")
    os.mkfifo(folder / "pipe")
    return folder


def test_a_file_is_read_with_its_digest_also_through_a_link_within(root):
    for path in ("sub/a.css", "./sub//a.css", "inside"):
        asset = Assets(root).load(path)
        assert (asset.data, asset.sha256) == (b"a", hashlib.sha256(b"a").hexdigest())


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../secret", "outside"),
        ("sub/../../secret", "outside"),
        ("/sub/a.css", "outside"),
        ("out", "outside"),
        ("sibling/secret", "outside"),
        ("pipe", "not a regular file"),
        ("sub", "not a regular file"),
        ("none.png", "not in the templates folder"),
        ("sub/a.css/b", "not in the templates folder"),
        ("a\0b", "not a valid file name"),
        ("x" * 300, "too long"),
    ],
)
def test_refusals_name_the_file(root, path, cause):
    with pytest.raises(JobError) as caught:
        Assets(root).load(path)
    assert cause in caught.value.detail
    assert repr(path[:200]) in caught.value.detail


def test_too_large_a_file_is_not_read(root):
    with open(root / "huge", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(JobError, match="limit"):
        Assets(root).load("huge")


@pytest.mark.parametrize("settle_ns", [0, module._SETTLE_NS])
def test_the_cache_sees_an_edit_a_removal_and_a_new_link(root, monkeypatch, settle_ns):
    monkeypatch.setattr(module, "_SETTLE_NS", settle_ns)
    assets, file = Assets(root), root / "sub" / "a.css"
    assert assets.load("sub/a.css") is assets.load("sub/a.css")
    file.write_text("edited")
    assert assets.load("sub/a.css").data == b"edited"
    file.unlink()
    with pytest.raises(JobError, match="not in"):
        assets.load("sub/a.css")
    file.symlink_to(root.parent / "secret")
    with pytest.raises(JobError, match="outside"):
        assets.load("sub/a.css")


def test_a_missing_folder_stops_the_run(root):
    assets = Assets(root)
    assets.load("inside")
    shutil.rmtree(root)
    with pytest.raises(Stop, match="templates folder"):
        assets.load("inside")


@pytest.mark.parametrize("number", [errno.EIO, errno.EMFILE])
def test_a_fault_of_the_machine_stops_the_run_and_names_no_file(root, monkeypatch, number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch, pytest.raises(Stop) as caught:
        patch.setattr(os, "open", fail)
        Assets(root).load("sub/a.css")
    assert "a.css" not in str(caught.value)


def test_the_list_holds_what_can_be_loaded(root):
    assert Assets(root).list() == ["inside", "sub/a.css"]
    assert Assets(root).list("none") == []


@pytest.mark.parametrize("path", ["letter", "templates/letter.html", "templates/letter"])
def test_a_usual_slip_gets_a_suggestion(tmp_path, path):
    (tmp_path / "letter.html").write_text("")
    with pytest.raises(JobError, match=r"did you mean 'letter\.html'"):
        Assets(tmp_path).load(path)
