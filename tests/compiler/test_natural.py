"""Rules as people first write them.

Every one must give the plain function's world. Those marked `fast` must also be strict.
"""

import bisect
import enum
import math
from dataclasses import dataclass, field

import networkx as nx
import numpy as np
import pytest

from ecs_game import World, compiled, component, in_python
from ecs_game.components import Easing, Keys, Outcome, Position, Tween
from ecs_game.grids import Grid
from ecs_game.neighbours import Nearby
from ecs_game.paths import shortest_path


@component
class Agent:
    wealth: float = 1.0
    team: int = 0
    label: str = ""


@component
class Player:
    pass


@dataclass
class Bolt:
    hit: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Breed:
    health: float
    tint: str


@dataclass
class Purse:
    gold: int = 0


@dataclass
class Game:
    red: Purse
    active: Purse
    seen: np.ndarray = field(default_factory=lambda: np.ones((3, 4), np.float32))
    dead: np.ndarray = field(default_factory=lambda: np.array([True, True, False]))
    choices: list[str] = field(default_factory=list)
    levels: dict[str, int] = field(default_factory=lambda: {"damage": 2})


@dataclass(frozen=True)
class Vector:
    x: float
    y: float

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def __abs__(self):
        return math.hypot(self.x, self.y)


class Trade(enum.Enum):
    SMITH = "smith", 2
    BAKER = "baker", 3

    def __init__(self, label, wage):
        self.label, self.wage = label, wage


BREEDS = [Breed(10, ""), Breed(30, "red")]
FOES = {"bat": {"health": 10.0}, "ogre": {"health": 30.0}}
PAYOFF = [[3, 0], [5, 1]]
GRAPH = nx.cycle_graph(range(1, 31))
RULES = {}


def fast(rule):
    RULES[rule] = True


def works(rule):
    RULES[rule] = False


@fast
def give_to_a_cellmate(world):
    grid = world[Grid]
    for me, agent in world.query(Agent, shuffle=True):
        if others := [other for other in grid.at(*grid.cell_of(me)) if other != me]:
            world.get(world.rng.choice(others), Agent).wealth += 1
            agent.wealth -= 1


@fast
def go_to_the_best_cell(world):
    grid = world[Grid]
    for me, _ in world.query(Agent):
        here = grid.cell_of(me)
        welfare = {(x, y): grid["sugar"][y, x] for x, y in grid.neighbourhood(*here)}
        best = max(welfare.values())
        cells = [cell for cell in welfare if math.isclose(welfare[cell], best, rel_tol=1e-2)]
        grid.move(me, *min(cells, key=lambda cell: math.dist(here, cell)))


@fast
def strike_the_first_foe(world):
    near = Nearby(world, Agent)
    for _, agent, at in world.query(Agent, Position):
        foes = (
            e for e in near.nearest(at.x, at.y, 3.0, k=8) if world.get(e, Agent).team != agent.team
        )
        if (target := next(foes, None)) is not None:
            world.get(target, Agent).wealth -= 1


@fast
def fill_an_observation(world):
    seen = world[Game].seen
    seen[:] = 0
    seen[1].fill(2)
    for _, agent, at in world.query(Agent, Position):
        seen[agent.team] = at.x, at.y, agent.wealth, 1


@fast
def count_the_living(world):
    for _, agent in world.query(Agent):
        for index in range(3):
            if ~world[Game].dead[index]:
                agent.wealth += 1


@fast
def look_things_up(world):
    for _, agent in world.query(Agent):
        breed = BREEDS[world.rng.integers(len(BREEDS))]
        foe = "bat" if agent.team else "ogre"
        agent.wealth += PAYOFF[agent.team][0] + breed.health + FOES[foe]["health"]
        agent.label = breed.tint


@fast
def draw_from_distributions(world):
    for _, agent in world.query(Agent):
        agent.wealth += (
            world.rng.exponential(2.0) + world.rng.poisson(3.0) + world.rng.binomial(5, 0.3)
        )


@fast
def vote(world):
    votes = [0] * 2
    for _, agent in world.query(Agent):
        votes[agent.team] += 1
    world[Game].red.gold = votes.index(max(votes)) + len(world.rows(Agent))


@fast
def find_the_player(world):
    [(_, _, at)] = world.query(Player, Position)
    _, agent = next(iter(world.query(Agent)))
    at.x += agent.wealth + ("right" in world[Keys])


@fast
def use_a_local_helper_and_a_set(world):
    def clamp(value, low, high):
        return max(low, min(high, value))

    teams = set()
    for _, agent, at in world.query(Agent, Position):
        at.x = clamp(at.x + len(teams), 0.0, 10.0)
        teams.add(agent.team)


@fast
def walk_a_path(world):
    for _, _, at in world.query(Player, Position):
        at.x += len(shortest_path(world[Grid]["sugar"], (0, 0), (3, 2)))


@works
def pay_one_purse_by_two_names(world):
    for _ in world.query(Agent):
        world[Game].red.gold += 1
        world[Game].active.gold += 10


@works
def pierce(world):
    near = Nearby(world, Agent)
    for _, bolt, at in world.query(Bolt, Position):
        for victim in near.within(at.x, at.y, 4.0):
            if victim not in bolt.hit:
                bolt.hit.add(victim)
                world.get(victim, Agent).wealth -= 1


@works
def show_numbers(world):
    for _, agent in world.query(Agent):
        agent.wealth += Tween(1, 0, Easing.OUT)(0.25)
        agent.label = f"{agent.wealth:.0f}"


@works
def level_up(world):
    game = world[Game]
    game.choices.append(str(game.levels.get("damage", 0)))
    game.levels["rate"] = int(game.choices[0]) + len(game.choices)
    if len(game.choices) > 2:
        world[Outcome] = Outcome("you")


@fast
def drift_home(world):
    for _, here in world.query(Position):
        way = Vector(2.5, 2.5) - Vector(here.x, here.y)
        way *= 0.1 / abs(way)
        here.x, here.y = here.x + way.x, here.y + way.y


@fast
def earn(world):
    for _, agent in world.query(Agent):
        trade = Trade.SMITH if agent.team else Trade.BAKER
        agent.wealth += trade.wage - bisect.bisect([2, 5, 9], agent.wealth)


@works
def bargain(world):
    for _, agent in world.query(Agent):
        agent.wealth += (Trade.SMITH if agent.team else Trade.BAKER).wage
        Trade.SMITH.wage = 5 - Trade.SMITH.wage


@in_python
def wrongly_annotated() -> None:
    return 4


@works
def tithe(world):
    world[Game].red.gold += wrongly_annotated() or 0


@works
def regrow(world):
    grid = world[Grid]
    for good in ("sugar", "spice"):
        grid[good][:] = np.minimum(grid[good] + 1, 9)


@works
def infect(world):
    for me, agent in world.query(Agent):
        for other in GRAPH.neighbors(me):
            try:
                world.get(other, Agent).wealth += 1 / agent.team
            except ZeroDivisionError:
                agent.wealth += 0.5


def played(system):
    world = World("keyboard", seed=2)
    world[Game] = Game(purse := Purse(), purse)
    world[Grid] = grid = Grid(4, 3)
    grid.add_layer("sugar", np.arange(1.0, 13.0).reshape(3, 4) % 5 + 1)
    grid.add_layer("spice", 2.0)
    grid.scatter(
        world.rng, [world.spawn(Agent(team=n % 2), Position(n % 6, n // 6)) for n in range(30)]
    )
    world.spawn(Player(), Bolt(), Position(2, 2))
    world.add_system(system, name="rule")
    world.tick(4)
    return world.digest()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_it_gives_the_plain_functions_world(rule, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    plain = played(rule)
    assert played(compiled(rule)) == plain
    if RULES[rule]:
        assert played(compiled(strict=True)(rule)) == plain
