"""What makes the suite quicker, and keeps it apart from its machine."""

import compileall
import gc
import secrets
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def players_folder(tmp_path_factory, monkeypatch):
    """No test sees the slots of whoever runs it, or those of another test."""
    folder = tmp_path_factory.getbasetemp() / "players" / secrets.token_hex(8)
    monkeypatch.setenv("ECS_GAME_DATA", str(folder))
    return folder


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the engine."""
    if not hasattr(session.config, "workerinput"):
        for folder in "ecs_game", "components", "systems", "demos":
            compileall.compile_dir(ROOT / folder, quiet=2)


def pytest_collection_finish():
    """Or each full collection would search every test and library again."""
    gc.freeze()
