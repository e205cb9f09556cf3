"""Every demo gives its recorded digests. `make.py platforms` finds the same ones elsewhere."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_game.verify.plain_cpu import without_vector_features
from tests.platforms.golden import difference
from tests.saves.demos import DEMOS


@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_gives_its_recorded_digests(demo):
    assert not difference(demo), (
        f"if that is meant: python -m tests.platforms.golden --record {demo}"
    )


def test_so_it_does_with_vector_features_off():
    done = subprocess.run(
        [sys.executable, "-m", "tests.platforms.golden"],
        cwd=Path(__file__).parents[2],
        env=os.environ | without_vector_features(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "vector features none" in done.stdout
    assert done.stdout.count(" same\n") == len(DEMOS)
