"""Whatever has no fast form is asked of Python, and gives Python's result or Python's error."""

import pytest

from tests.compiler.forms import agreed
from tests.compiler.writing import in_a_loop

BEFORE = """
@dataclass
class Plain:
    value: int = 0
@dataclass(frozen=True)
class Law:
    speed: float = 1.0
LAW, NAMES, SEEN = Law(), {1: "a", 2: 2.5}, set()
def helper(x): return x
@compiled
def twice(x): return 2 * x
@compiled
def again(n): return n and again(n - 1)
"""

BODIES = [
    "try:\n    pass\nexcept KeyError:\n    pass",
    "seen = {}",
    "seen = {1, entity}",
    "def inner(): pass",
    "x = min(world, key=lambda other: -other)",
    "class Inner: pass",
    "import os",
    "del beast",
    "match beast:\n    case Beast(): pass",
    "beast.name = f'no {entity}'",
    "beast.name += 's'",
    "twice(*[1])",
    "x, *y = 1, 2",
    "twice(**NAMES)",
    "x = 1j",
    "spot.x = entity < 2**70",
    "world.get(entity, Plain)",
    "world.add(entity, Plain())",
    "world.read(Plain)",
    "world.add(entity, Mark)",
    "world.add(entity, Cry(1))",
    "for cry in world.read(Cry): cry.loudness = 2",
    "world.get(entity, beast)",
    "world.despawn((1, 2))",
    "world.column(Spot.x)",
    "world.snapshot()",
    "world.sned(Cry(1))",
    "world.has(entity)",
    "x = 'ada' in world",
    "world.propose(Mark())",
    "world[Weather] = None",
    "world[Weather].heights = 1",
    "LAW.speed = 2",
    "x = NAMES[entity]",
    "SEEN.add(entity)",
    "x = speed",
    "helper(1)",
    "spot.x = np.sum(world[Weather].counts)",
    "spot.x = world.rng.choice([1, 2])",
    "spot.x = twice(1, 2)",
    "spot.x = np.sqrt(2)",
    "x = [0.0] * 4",
    "x = entity(1)",
    "x = beast.name.upper()",
    "x = max(beast.age, 1, key=abs)",
    "x = beast if beast.awake else 1",
    "x = 1\nif beast.awake: x = spot\nprint(x)",
    "x = [1, spot]",
    "x = (1, spot)[entity]",
    "a, b = 1, 2, 3",
    "for found in world.query(Spot): found.x = 1",
    "for found in world.query(Spot): x = found.x",
    "a, b = entity",
    "x = range(spot.x)",
    "x = spot + 1",
    "for x in entity: pass",
    "x = zip(range(2), range(3))",
    "x = world[Weather].counts * 2",
    "world[Weather].counts[1:] = 0",
    "x = world[Weather].counts[::2]",
    "x = world[Weather].counts[1, 2]",
    "x = world[Weather].counts.sum()",
    "with np.errstate(all='raise'):\n    spot.x += 1",
]


@pytest.mark.parametrize("body", BODIES)
def test_it_means_what_it_does_in_python(tmp_path, body):
    agreed(in_a_loop(tmp_path, body, BEFORE)[0])
