import compileall
from pathlib import Path

ROOT = Path(__file__).parents[1]


def pytest_sessionstart(session):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the engine."""
    if not hasattr(session.config, "workerinput"):
        for folder in "ecs_game", "components", "systems", "demos":
            compileall.compile_dir(ROOT / folder, quiet=2)
