"""The manual's table of built-in systems."""

import pkgutil
import re

from ecs_game import World, systems
from tests.docs.pages import ROOT


def test_every_built_in_system_is_listed_with_its_phase_in_running_order():
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| \[?`(\w+\.\w+)`\S* \| ([A-Z]+) \|", page, re.MULTILINE)
    world = World(*(module.name for module in pkgutil.iter_modules(systems.__path__)))
    assert listed == [(system.name, system.phase.name) for system in world.systems]
