"""Seeded random systems: undecorated, interpreted and compiled, they give one world or error."""

import os
import runpy

from ecs_game import compiled
from tests.compiler.forms import outcome
from tests.compiler.generating import source

SYSTEMS = int(os.environ.get("GENERATED_SYSTEMS", "40"))


def test_generated_systems_agree_in_all_three_forms(tmp_path):
    failures = 0
    for seed in range(SYSTEMS):
        path = tmp_path / f"system_{seed}.py"
        path.write_text(source(seed))
        plain = runpy.run_path(str(path), {"compiled": lambda function: function})["system"]
        fast = runpy.run_path(str(path), {"compiled": compiled})["system"]
        expected = outcome(plain, "never", ticks=2)
        assert outcome(fast, "never", ticks=2) == expected, source(seed)
        assert outcome(fast, "always", ticks=2) == expected, source(seed)
        failures += not isinstance(expected, str)
    assert 0.1 < failures / SYSTEMS < 0.6
