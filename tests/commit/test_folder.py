import errno
import itertools
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextpdf_cli import disk
from nextpdf_cli.errors import Code, JobError, Stop, UsageError
from nextpdf_cli.records import Published
from tests.command import job
from tests.commit.places import publish, sha256, upload


def failing(number):
    def fail(*args, **kwargs):
        raise OSError(number, os.strerror(number))

    return fail


def staged_files(folder):
    return [path for path in folder.root.glob(".nextpdf/*/*") if path.name != "lock"]


@pytest.fixture
def steps(monkeypatch):
    """The inode of each sync, and "name" for each link or rename, in order."""
    seen = []

    def record(name, describe):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *a, **k: (real(*a, **k), seen.append(describe(a[0])))[0])

    record("fsync", lambda descriptor: os.fstat(descriptor).st_ino)
    record("link", lambda _: "name")
    record("replace", lambda _: "name")
    return seen


def inodes(root, *keys):
    return {(root / key).stat().st_ino for key in keys}


def test_opening_and_reading_write_nothing(folder):
    assert folder.open().digest_of("a.pdf") is None
    assert not folder.root.exists()


def test_a_file_cannot_be_the_target(folder):
    folder.root.write_text("mine")
    with pytest.raises(UsageError, match="not a folder"):
        folder.prepared()


@pytest.mark.parametrize("overwrite", [False, True])
def test_bytes_are_synced_before_the_name_and_folders_after(folder, steps, overwrite):
    store = folder.prepared()
    if overwrite:
        folder.plant("a/b/c.pdf", b"old")
    steps.clear()
    publish(store, upload("a/b/c.pdf", overwrite=overwrite))
    naming = steps.index("name")
    assert inodes(folder.root, "a/b/c.pdf") <= set(steps[:naming])
    assert inodes(folder.root, "a/b", "a", "") <= set(steps[naming:])


def test_a_reuse_is_synced_like_a_write(folder, steps):
    folder.plant("a/b.pdf", b"same")
    publish(folder.prepared(), upload("a/b.pdf", b"same"))
    assert inodes(folder.root, "a/b.pdf", "a", "") <= set(steps)


def test_documents_get_the_usual_mode_and_one_link(folder):
    store = folder.prepared()
    umask = os.umask(0o027)
    try:
        publish(store, upload("a.pdf"))
    finally:
        os.umask(umask)
    status = (folder.root / "a.pdf").stat()
    assert (stat.S_IMODE(status.st_mode), status.st_nlink) == (0o640, 1)


@pytest.mark.parametrize("overwrite", [False, True])
def test_keys_that_can_never_be_written_cost_only_themselves(folder, tmp_path, overwrite):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept.pdf").write_bytes(b"kept")
    folder.plant("folder/file", b"x")
    (folder.root / "way-out").symlink_to(outside)
    (folder.root / "link.pdf").symlink_to(outside / "kept.pdf")
    (folder.root / "broken.pdf").symlink_to(outside / "new.pdf")
    os.mkfifo(folder.root / "pipe.pdf")
    keys = ["way-out/kept.pdf", "way-out/x/y.pdf", "link.pdf", "broken.pdf", "broken.pdf/a.pdf", "pipe.pdf"]
    keys += ["folder", "folder/file/a.pdf", "n" * 300]
    store = folder.prepared()
    *refused, last = publish(store, *(upload(key, b"kept", overwrite=overwrite) for key in [*keys, "ok.pdf"]))
    assert [result.code for result in refused] == [Code.COMMIT_REFUSED] * len(keys)
    assert isinstance(last, Published)
    assert [store.digest_of(key) for key in keys] == [None] * len(keys)
    assert os.listdir(outside) == ["kept.pdf"]
    assert not staged_files(folder)


def test_our_own_folder_may_not_be_a_symlink(folder, tmp_path):
    folder.root.mkdir()
    (folder.root / ".nextpdf").symlink_to(tmp_path)
    with pytest.raises(Stop, match=r"\.nextpdf"):
        folder.prepared()
    assert os.listdir(tmp_path) == ["out"]


def test_without_hard_links_racing_writers_still_never_clobber(folder, monkeypatch):
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    keys = [f"{n}.pdf" for n in range(200)]

    def write(store, data):
        results = publish(store, *(upload(key, data) for key in keys))
        return [
            (key, data) for key, result in zip(keys, results, strict=True) if isinstance(result, Published)
        ]

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(write, [folder.prepared(), folder.prepared()], [b"first", b"second"])
    assert sorted(first + second) == sorted(folder.documents().items())
    assert len(first + second) == len(keys)


@pytest.mark.parametrize("call", ["write", "fsync", "link", "replace", "mkdir"])
@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EIO])
def test_a_failure_at_any_step_stops_and_the_next_try_converges(folder, monkeypatch, call, number):
    store = folder.prepared()
    real = getattr(os, call)
    for failing_step in itertools.count():
        keys = [f"{failing_step}/private-{name}.pdf" for name in ("a", "x/b", "old")]
        folder.plant(keys[-1], b"old")
        uploads = [upload(key, b"new", overwrite=True) for key in keys]
        calls = itertools.chain([real] * failing_step, [failing(number)], itertools.repeat(real))
        with monkeypatch.context() as patch:
            patch.setattr(os, call, lambda *a, calls=calls, **k: next(calls)(*a, **k))
            stops = [result for result in publish(store, *uploads) if not isinstance(result, Published)]
        if not stops:
            break
        assert all(isinstance(stop, Stop) and os.strerror(number) in str(stop) for stop in stops)
        assert "private" not in str(stops)
        assert not staged_files(folder)
        assert [result.sha256 for result in publish(store, *uploads)] == [sha256(b"new")] * 3
    assert failing_step > 0
    assert set(folder.documents().values()) == {b"new"}


def test_a_subfolder_on_another_file_system(folder, monkeypatch):
    mount = folder.root / "mount"
    mount.mkdir(parents=True)

    def within_one_mount(real):
        def call(*names, src_dir_fd, dst_dir_fd):
            inside = {path.stat().st_ino for path in [mount, *mount.rglob("*")]}
            crosses = (os.fstat(src_dir_fd).st_ino in inside) != (os.fstat(dst_dir_fd).st_ino in inside)
            (failing(errno.EXDEV) if crosses else real)(*names, src_dir_fd=src_dir_fd, dst_dir_fd=dst_dir_fd)

        return call

    for name in ("link", "replace"):
        monkeypatch.setattr(os, name, within_one_mount(getattr(os, name)))
    store = folder.prepared()
    publish(store, upload("mount/a.pdf", b"old"), upload("mount/b.pdf", b"old"))
    publish(store, upload("mount/a.pdf", b"new", overwrite=True), upload("mount/b.pdf", b"new"))
    assert folder.documents() == {"mount/a.pdf": b"new", "mount/b.pdf": b"old", "mount/.nextpdf/lock": b""}


def test_names_are_utf8_in_any_locale(nextpdf):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    nextpdf.run([job("a", output="счета/é.pdf")], "--workers", "0", env=ascii_only)
    assert nextpdf.pdfs() == ["счета/é.pdf"]


def test_closing_does_not_pull_descriptors_from_under_a_group(folder):
    store = folder.prepared()
    with store.staging([upload("a.pdf")]):
        store.close()
        assert len(staged_files(folder)) == 1
        assert store.put_if_absent(upload("a.pdf"))


@pytest.mark.parametrize(
    ("disturb", "times", "expected"),
    [("folder", 2, Published), ("name", 100, JobError), ("staging", 1, Stop)],
)
def test_the_three_meanings_of_not_found(folder, monkeypatch, disturb, times, expected):
    disturbances = {
        "folder": (folder.root / "a").rmdir,
        "name": failing(errno.ENOENT),
        "staging": lambda: shutil.rmtree(folder.root / ".nextpdf"),
    }
    turns, link = itertools.count(), os.link

    def disturbed_link(*args, **kwargs):
        if next(turns) < times:
            disturbances[disturb]()
        link(*args, **kwargs)

    monkeypatch.setattr(os, "link", disturbed_link)
    assert isinstance(publish(folder.prepared(), upload("a/b.pdf"))[0], expected)


def test_a_removed_root_stops_the_run(folder):
    store = folder.prepared()
    shutil.rmtree(folder.root)
    (result,) = publish(store, upload("a.pdf"))
    assert isinstance(result, Stop)


def test_staging_of_the_dead_is_swept_and_of_the_living_is_not(folder):
    living = folder.prepared()
    script = """
import os, signal, sys
from nextpdf_cli.commit.folder import FolderStore
from nextpdf_cli.records import Upload
with FolderStore(sys.argv[1]).staging([Upload(key="a.pdf", data=b"x", sha256="")]):
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script, folder.uri]).returncode == -signal.SIGKILL
    assert len(staged_files(folder)) == 1
    assert not list(folder.root.rglob("*.pdf"))
    folder.prepared()
    assert not staged_files(folder)
    assert isinstance(publish(living, upload("b.pdf"))[0], Published)
    folder.close()
    assert os.listdir(folder.root / ".nextpdf") == ["lock"]


def test_a_large_group_needs_few_open_files(folder):
    store = folder.prepared()
    open_before = len(os.listdir("/dev/fd"))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_before + 120, limits[1]))
    try:
        results = publish(store, *(upload(f"{n}/a.pdf") for n in range(400)))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert all(isinstance(result, Published) for result in results)
    assert len(os.listdir("/dev/fd")) <= open_before


def test_an_atomic_write_syncs_in_order(tmp_path, steps):
    disk.write_atomically(tmp_path / "a", b"old", durable=False)
    assert steps == ["name"]
    disk.write_atomically(tmp_path / "a", b"new")
    assert steps[1:] == [(tmp_path / "a").stat().st_ino, "name", tmp_path.stat().st_ino]
    assert (tmp_path / "a").read_bytes() == b"new"


def test_a_failed_atomic_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError, match="No space"):
        disk.write_atomically(tmp_path / "a", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_new_folders_are_synced_into_their_parents(tmp_path, steps):
    disk.make_folders(tmp_path / "a/b/c", 0o700)
    assert inodes(tmp_path, "", "a", "a/b") <= set(steps)
    assert stat.S_IMODE((tmp_path / "a/b/c").stat().st_mode) == 0o700
