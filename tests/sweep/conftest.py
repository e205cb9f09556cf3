import sys

import pytest

from tests.sweep.helpers import DICE, Gate, write


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """The command writes its CSV here, and plugin files add their folders to the path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def dice(tmp_path):
    return write(tmp_path / "scenes" / "dice.py", DICE)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rows.csv"


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path / "gate")
    yield gate
    gate.open()
