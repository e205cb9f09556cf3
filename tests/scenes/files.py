"""A small scene, and ways to write it out with changes."""

import pytest

from ecs_game import InputError
from ecs_game.scenes import load_scene

SKIRMISH = """\
title = "Skirmish"
seed = 7
size = [100, 50]
plugins = ["combat", "motion"]

[prefabs.archer]
Health = { maximum = 120.0 }
Weapon = { damage = 40.0, range = 20.0 }

[spawn.red]
prefab = "archer"
count = 3
area = [0, 0, 40, 50]
FactionMember = { factions = ["red"] }

[spawn.blue]
prefab = "archer"
count = 2
area = [60, 0, 100, 50]
Weapon = { range = 30.0 }
FactionMember = { factions = ["blue"] }

[spawn.tree]
Position = { x = 50.0, y = 25.0 }
Health = { current = 2000.0 }
Neutral = {}
"""


def written(folder, text=SKIRMISH, name="skirmish.toml"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def edited(old, new):
    assert old in SKIRMISH
    return SKIRMISH.replace(old, new, 1)


def refusal(path, *plugins, **options):
    """The one line that a scene is refused with, after the file's name."""
    with pytest.raises(InputError) as caught:
        load_scene(path, *plugins, **options)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert message.isprintable()
    return message.removeprefix(f"{path}: ")
