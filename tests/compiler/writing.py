"""Systems that a test writes as text. `@compiled` needs them in a file."""

import importlib.util
import textwrap

HEAD = """\
import math, random
from dataclasses import dataclass
import numpy as np
from ecs_game import ChildOf, World, compiled
from tests.compiler.forms import *
"""


def module_of(path, text):
    path.write_text(text, "utf-8")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def in_a_loop(folder, body, before=""):
    """An undecorated system with this body for each beast, and the body's first line."""
    start = f"{HEAD}{before}\ndef system(world):\n"
    start += "    for entity, beast, spot in world.query(Beast, Spot):\n"
    text = start + textwrap.indent(body, " " * 8) + "\n"
    return module_of(folder / "written.py", text).system, start.count("\n") + 1
