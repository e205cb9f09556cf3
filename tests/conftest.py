"""What makes the suite quicker, and changes no result."""

import compileall
import gc
from pathlib import Path

ROOT = Path(__file__).parents[1]


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the engine."""
    if not hasattr(session.config, "workerinput"):
        for folder in "ecs_game", "components", "systems", "demos":
            compileall.compile_dir(ROOT / folder, quiet=2)


def pytest_collection_finish():
    """Or each full collection would search every test and library again."""
    gc.freeze()
