"""Every demo, found and not listed, with a length of run that reaches its action."""

import json
import sys
from pathlib import Path

from ecs_game import World, load_scene
from ecs_game.scenes import list_scenes
from ecs_game.verify import child

DEMOS = [scene.name for scene in list_scenes() if not scene.installed]
_TICKS = {
    "battle": 560,
    "castle": 120,
    "duel": 900,
    "epidemic": 20,
    "flocking": 40,
    "schelling": 26,
    "wolves": 40,
    "tictactoe": 800,
}


def length_of(demo):
    return _TICKS.get(demo, 300)


def digests_until(world, last_tick):
    """At every twentieth tick and at the last, keyed as JSON would."""
    digests = {}
    while world.ticks < last_tick:
        world.tick()
        if world.ticks % 20 == 0 or world.ticks == last_tick:
            digests[str(world.ticks)] = world.digest()
    return digests


def main():
    """As another process: run each demo anew, and also from its save in the given folder."""
    child._skew_clocks(child._SKEW_SECONDS)
    results = {}
    for demo in DEMOS:
        worlds = load_scene(demo), World.load(Path(sys.argv[1], f"{demo}.save"))
        results[demo] = [digests_until(world, length_of(demo)) for world in worlds]
    print(json.dumps(results))


if __name__ == "__main__":
    main()
