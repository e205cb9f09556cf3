"""The epidemic beside Mesa's own `virus_on_network`, and how a Network grows to a million links.

Only steps are timed beside Mesa, without its data collector. Compiling is not timed.
"""

import gc
import os
import random
import statistics
from time import perf_counter
from unittest import mock

import mesa
import networkx as nx
import numpy as np
from mesa.examples.basic.virus_on_network.model import VirusOnNetwork

from benchmarks.timing import milliseconds
from ecs_game import Measure, World, load_scene
from ecs_game.networks import Network

NODES, STEPS, ROUNDS = 100_000, 20, 3
SETTINGS = {"degree": 3, "spread": 0.4, "recovery": 0.12, "resistance": 0.5}
CHECKING = 0.4
"""Mesa's agents notice the virus with this chance, and only then may recover."""
TARGET, MOST_GROWTH = 50, 15


class OnEngine:
    def __init__(self, model, seed, settings):
        self.world = load_scene(model, seed=seed, set=settings)

    def advance(self, steps):
        self.world.tick(steps)

    def measures(self):
        return {each.name: each.read(self.world) for each in self.world.declared(Measure)}


class OnMesa:
    def __init__(self, model, seed, settings):
        # The same random graph as Mesa's, but seeded, and made without trying every pair.
        def graph(n, p, **_):
            return nx.fast_gnp_random_graph(n, p, random.Random(seed))

        with mock.patch.object(nx, "erdos_renyi_graph", graph):
            self.model = VirusOnNetwork(
                settings["people"],
                settings["degree"],
                settings["outbreak"],
                settings["spread"],
                CHECKING,
                settings["recovery"] / CHECKING,
                settings["resistance"],
                seed + 1,
            )

    def advance(self, steps):
        for _ in range(steps):
            self.model.agents.shuffle_do("step")

    def measures(self):
        states = [agent.state.name.lower() for agent in self.model.agents]
        return {name: states.count(name) for name in ("susceptible", "infected", "resistant")}


def race():
    settings = SETTINGS | {"people": NODES, "outbreak": NODES // 100}
    OnEngine("epidemic", 0, settings).advance(1)
    times = {OnEngine: [], OnMesa: []}
    for seed in range(ROUNDS):
        for side, taken in times.items():
            run = side("epidemic", seed, settings)
            gc.collect()
            taken.append(milliseconds(lambda run=run: run.advance(STEPS), perf_counter) / STEPS)
            print(f"  seed {seed}, {side.__name__:9}{run.measures()}", flush=True)
    ours, theirs = map(statistics.median, times.values())
    print(
        f"the epidemic on {NODES:,} nodes: Mesa {mesa.__version__} {theirs:,.1f} ms a step, "
        f"engine {ours:.2f} ms, {theirs / ours:.0f} times as fast (target {TARGET})"
    )


def costs(links):
    """Milliseconds to build and for a step, and the network's megabytes, at a degree of 5."""
    people = links * 2 // 5
    world = World()
    ids = world.spawn_many(people)
    a, b = np.random.default_rng(0).choice(ids, (2, links))
    bare = world.snapshot().nbytes
    world[Network] = network = Network()
    building = milliseconds(lambda: network.link_many(a, b))
    memory = (world.snapshot().nbytes - bare) / 1e6
    world = load_scene("epidemic", set={"people": people, "degree": 5, "outbreak": people // 100})
    world.tick()
    return building, milliseconds(lambda: world.tick(STEPS)) / STEPS, memory


def growth():
    costs(100_000)
    rounds = [[costs(100_000), costs(1_000_000)] for _ in range(ROUNDS)]
    small, large = np.median(rounds, axis=0)
    print(f"{'links':14}{'100,000':>10}{'1,000,000':>11}  growth (target {MOST_GROWTH} at most)")
    for name, few, many in zip(("building, ms", "a step, ms", "MB"), small, large, strict=True):
        print(f"{name:14}{few:10.1f}{many:11.1f}{many / few:8.1f}")


if __name__ == "__main__":
    os.environ["ECS_GAME_COMPILE"] = "always"
    race()
    growth()
