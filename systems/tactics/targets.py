"""Whom each fighter goes for."""

from ecs_game import World, compiled
from ecs_game.components import (
    Activity,
    Dead,
    Engage,
    FactionMember,
    Fighter,
    GoTo,
    Healer,
    Health,
    Neutral,
    Position,
    Spared,
    Stunned,
    Velocity,
)
from ecs_game.neighbours import Point, nearest_points, point_of
from ecs_game.rules import range_of

_ENEMIES, _LANDMARKS, _PATIENTS, _PROPS = range(4)
"""A later search's find overrules an earlier one's."""
_SAMPLE = 256
"""About how many fighters serve as marks to march on, which keeps a distant search cheap."""
_SCRAMBLE = 2654435769 - 2**32
"""2**32 over the golden ratio. Every nth id would miss a side that was spawned by turns."""


@compiled
def living_fighters(world: World) -> list[Point]:
    fighters = []
    for entity, health, fighter, _, _, _ in world.query(
        Health, Fighter, Position, Velocity, Activity, without=[Dead]
    ):
        if health.current > 0:
            fighters.append(point_of(world, entity, fighter.sight))
    return fighters


@compiled
def choose(world: World, fighters: list[Point]) -> list[tuple[int, int]]:
    """Write each one's `Activity.target`. Gives those who could strike a prop, with the prop."""
    fair_game, props = _unspared(world, fighters), []
    lost: list[Point] = []
    # One loop, so that machine code holds one copy of the search.
    for search in range(_PROPS + 1):
        if search == _ENEMIES:
            seekers, sought = fighters, fair_game
        elif search == _LANDMARKS:
            seekers, sought = lost, _landmarks(world, fair_game) if lost else lost
        elif search == _PATIENTS:
            seekers, sought = _healers_and_hurt(world, fighters)
        else:
            seekers, sought = _free_and_props(world, fighters)
        found = nearest_points(seekers, sought, allied=search == _PATIENTS)
        for seeker, other in zip(seekers, found):  # noqa: B905
            if other < 0:
                if search == _ENEMIES:
                    world.get(seeker.id, Activity).target = None
                    lost.append(Point(seeker.x, seeker.y, seeker.id, factions=seeker.factions))
            elif search == _PROPS:
                props.append((seeker.id, other))
            else:
                world.get(seeker.id, Activity).target = other
    return props


def _unspared(world: World, points: list[Point]) -> list[Point]:
    if world.count(Spared):
        return [point for point in points if not world.has(point.id, Spared)]
    return points


def _landmarks(world: World, fighters: list[Point]) -> list[Point]:
    """Those to march on, for one with no enemy in sight. In a large battle, a steady sample."""
    halvings = (len(fighters) // _SAMPLE).bit_length()
    if not halvings:
        return fighters
    marks, youngest = [], {}
    oldest: dict[str, int] = {}
    last, side = fighters[0].factions, ""
    for index in range(len(fighters)):
        fighter = fighters[index]
        # By id, so that a death does not change the sample and turn everybody round.
        if fighter.id % 2**32 * _SCRAMBLE % 2**32 < 1 << 32 - halvings:
            marks.append(fighter)
        # Sides are mostly spawned in runs, and only the ends of a run can be the ends of a side.
        if index == 0 or fighter.factions != last or not last:
            if index:
                youngest[side] = index - 1
            last = fighter.factions
            side = str(last) if world.has(fighter.id, FactionMember) else ""
            oldest.setdefault(side, index)
    youngest[side] = len(fighters) - 1
    # With both ends of every side in it, nobody who has an enemy is left without one.
    for side, index in oldest.items():
        marks.append(fighters[index])
        marks.append(fighters[youngest[side]])
    return marks


def _healers_and_hurt(world: World, fighters: list[Point]) -> tuple[list[Point], list[Point]]:
    """A healer tends the ally in sight with the smallest share of its health."""
    healers, hurt = [], []
    if world.count(Healer):
        for fighter in fighters:
            if world.has(fighter.id, Healer) and world.get(fighter.id, Healer).amount > 0:
                healers.append(fighter)
        for entity, health, _, _ in world.query(Health, Position, FactionMember, without=[Dead]):
            if 0 < health.current < health.maximum:
                hurt.append(point_of(world, entity, score=health.current / health.maximum))
    return healers, hurt


def _free_and_props(world: World, fighters: list[Point]) -> tuple[list[Point], list[Point]]:
    """Those who are ready and have no order to heed, and the props that may be struck."""
    free, props = [], []
    for entity, health, _, _ in world.query(Health, Position, Neutral, without=[Dead, Spared]):
        if health.current > 0:
            props.append(point_of(world, entity))
    for index in range(len(fighters) if props else 0):
        entity = fighters[index].id
        is_busy = world.has(entity, Stunned) or world.has(entity, GoTo) or world.has(entity, Engage)
        if not is_busy and world.get(entity, Activity).ready_at <= world.ticks:
            free.append(point_of(world, entity, range_of(world, entity)))
    return free, props
