"""System programs that some tests need."""

import os
import shutil

import pytest


def lacking(what):
    """Skip the test for want of `what`. CI installs everything, so there it is a failure."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{what} is missing, and CI should have installed it", pytrace=False)
    pytest.skip(f"{what} is missing")


def require(program):
    """The path of a program on PATH."""
    return shutil.which(program) or lacking(f"the program {program}")
