"""Tests that need something from the system are skipped without it, and fail without it in CI."""

import os
import shutil

import pytest


def need(present, what):
    if present:
        return
    if os.environ.get("REQUIRE_ALL_TESTS"):
        pytest.fail(f"{what} is required here, and is missing")
    pytest.skip(f"needs {what}", allow_module_level=True)


def need_program(name):
    path = shutil.which(name)
    need(path, name)
    return path
