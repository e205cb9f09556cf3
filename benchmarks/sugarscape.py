"""Sugarscape with traders, written as it comes, against the one that Mesa ships.

The rules are those of Epstein and Axtell's Growing Artificial Societies, chapter 4.
"""

import argparse
import math
import statistics
from dataclasses import dataclass

import numpy as np
from mesa.examples.advanced.sugarscape_g1mt.model import SugarscapeG1mt

from benchmarks.timing import milliseconds
from ecs_game import Floats, World, compiled, component, event
from ecs_game.grids import Grid

TRADERS = 200


@component
class Trader:
    sugar: float
    spice: float
    sugar_need: int
    spice_need: int
    vision: int

    def welfare(self, sugar: float, spice: float) -> float:
        needs = self.sugar_need + self.spice_need
        return sugar ** (self.sugar_need / needs) * spice ** (self.spice_need / needs)

    def rate(self, sugar: float, spice: float) -> float:
        """The spice that it would give for one sugar."""
        return (spice / self.spice_need) / (sugar / self.sugar_need)


@event
class Deal:
    buyer: int
    seller: int
    price: float


@dataclass
class Capacity:
    sugar: Floats
    spice: Floats


def regrow(world: World) -> None:
    grid, capacity = world[Grid], world[Capacity]
    grid["sugar"] = np.minimum(grid["sugar"] + 1, capacity.sugar)
    grid["spice"] = np.minimum(grid["spice"] + 1, capacity.spice)


@compiled
def forage(world: World) -> None:
    grid = world[Grid]
    sugar, spice = grid["sugar"], grid["spice"]
    for entity, trader in world.query(Trader, shuffle=True):
        here = grid.cell_of(entity)
        worth = {}
        for x, y in grid.neighbourhood(*here, trader.vision, diamond=True):
            if grid.is_empty(x, y):
                worth[x, y] = trader.welfare(trader.sugar + sugar[y, x], trader.spice + spice[y, x])
        most = max(worth.values(), default=0.0)
        best = [cell for cell, value in worth.items() if math.isclose(value, most)] or [here]
        least = min(math.dist(here, cell) for cell in best)
        nearest = [
            cell for cell in best if math.isclose(math.dist(here, cell), least, rel_tol=0.01)
        ]
        x, y = world.rng.choice(nearest)
        grid.move(entity, x, y)
        trader.sugar += sugar[y, x] - trader.sugar_need
        trader.spice += spice[y, x] - trader.spice_need
        sugar[y, x] = spice[y, x] = 0
        if trader.sugar <= 0 or trader.spice <= 0:
            grid.remove(entity)
            world.despawn(entity)


def buy_sugar(buyer: Trader, seller: Trader, price: float) -> bool:
    """Only if both gain, and the buyer still values sugar more."""
    sugar, spice = (1, int(price)) if price >= 1 else (int(1 / price), 1)
    bought = buyer.sugar + sugar, buyer.spice - spice
    sold = seller.sugar - sugar, seller.spice + spice
    if min(*bought, *sold) <= 0 or buyer.rate(*bought) <= seller.rate(*sold):
        return False
    for trader, stock in (buyer, bought), (seller, sold):
        if trader.welfare(*stock) <= trader.welfare(trader.sugar, trader.spice):
            return False
    buyer.sugar, buyer.spice = bought
    seller.sugar, seller.spice = sold
    return True


@compiled
def trade(world: World) -> None:
    grid = world[Grid]
    for entity, trader in world.query(Trader, shuffle=True):
        for other in grid.neighbours(*grid.cell_of(entity), trader.vision, diamond=True):
            partner = world.get(other, Trader)
            while True:
                own = trader.rate(trader.sugar, trader.spice)
                theirs = partner.rate(partner.sugar, partner.spice)
                price = math.sqrt(own * theirs)
                buyer, seller = (trader, partner) if own > theirs else (partner, trader)
                if math.isclose(own, theirs) or not buy_sugar(buyer, seller, price):
                    break
                world.send(Deal(entity, other, price))


def sugarscape(seed: int, sugar: Floats) -> World:
    world = World(seed=seed)
    world[Capacity] = capacity = Capacity(sugar, sugar[:, ::-1].copy())
    world[Grid] = grid = Grid(*sugar.shape)
    grid.add_layer("sugar", capacity.sugar)
    grid.add_layer("spice", capacity.spice)
    for _ in range(TRADERS):
        traits = *world.rng.integers(25, 51, 2), *world.rng.integers(1, 6, 3)
        grid.move(world.spawn(Trader(*traits)), *world.rng.integers(0, len(sugar), 2))
    for system in regrow, forage, trade:
        world.add_system(system)
    return world


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    rows = []
    for seed in range(options.seeds):
        model = SugarscapeG1mt(initial_population=TRADERS, seed=seed)
        world = sugarscape(seed, model.sugar_distribution)
        world.warm_up()
        theirs = milliseconds(lambda: model.run_model(options.steps))  # noqa: B023
        ours = milliseconds(lambda: world.tick(options.steps))  # noqa: B023
        rows.append((theirs, ours, len(model.agents), len(world)))
    theirs, ours, their_count, our_count = map(statistics.median, zip(*rows, strict=True))
    print(f"Mesa {theirs:.0f} ms, engine {ours:.1f} ms: {theirs / ours:.0f} times as fast")
    print(f"traders left: {their_count:.0f} in Mesa, {our_count:.0f} in the engine")


if __name__ == "__main__":
    main()
