"""Making plugins, and taking saves apart, for tests."""

import json
import sys
import textwrap
import types
import zipfile

HEADER = """
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple
from ecs_game import *
from ecs_game.components import *
def plugin(world): pass
"""


def plugin_from(source, name="mine"):
    """A plugin module. Making another of the same name stands for editing its file."""
    module = types.ModuleType(f"made_for_a_test.{name}")
    sys.modules[module.__name__] = module
    exec(HEADER + textwrap.dedent(source), vars(module))
    return module


def plugin_file(folder, name, source):
    path = folder / f"{name}.py"
    path.write_text(HEADER + textwrap.dedent(source))
    return path


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def edit(path, member, change):
    """Change a JSON document in a save, leaving a sound zip file."""
    members = members_of(path)
    change(document := json.loads(members[member]))
    write_members(path, members | {member: json.dumps(document)})
