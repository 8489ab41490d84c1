"""Small file systems of the tests' own: one that can be filled, and one that can lose its power."""

import contextlib
import errno
import os
import subprocess
import sys

from tests.needs import need, need_program


def _mount(*arguments):
    need(sys.platform == "linux" and os.geteuid() == 0, "root on Linux")
    mounting = subprocess.run(["mount", *map(str, arguments)], capture_output=True, text=True)
    need(mounting.returncode == 0, f"the right to mount ({mounting.stderr.strip()})")


@contextlib.contextmanager
def small_disk(folder, size_kb):
    folder.mkdir(exist_ok=True)
    _mount("-t", "tmpfs", "-o", f"size={size_kb}k", "tmpfs", folder)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def filled(folder, free_kb):
    with open(folder / "ballast", "wb", buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(1 << 20))
        except OSError as error:
            assert error.errno == errno.ENOSPC
        ballast.truncate(ballast.tell() - (free_kb << 10))
    yield
    (folder / "ballast").unlink()


class Disk:
    """ext4 in an image. The image holds only what the kernel has sent to the drive, as after a power cut."""

    def __init__(self, image, folder):
        self._image, self._folder, self._mounted = image, folder, False

    def __enter__(self):
        with open(self._image, "wb") as image:
            image.truncate(12 << 20)
        eager = "lazy_itable_init=0,lazy_journal_init=0"
        subprocess.run([need_program("mkfs.ext4"), "-qF", "-b4096", "-E", eager, self._image], check=True)
        self._mount()
        return self

    def __exit__(self, *_):
        if self._mounted:
            subprocess.run(["umount", self._folder], check=True)
            self._mounted = False

    def lose_power(self):
        # Writes already on their way may land while the image is read.
        earlier, contents = None, self._image.read_bytes()
        while contents != earlier:
            earlier, contents = contents, self._image.read_bytes()
        self.__exit__()
        self._image.unlink()
        self._image.write_bytes(contents)
        self._mount()

    def _mount(self):
        # The kernel's own commit, every 5 s, would hide a missing sync.
        _mount("-o", "loop,commit=600", self._image, self._folder)
        self._mounted = True
