"""The baseline's rules, in running order."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import esper

from benchmarks.plain_esper.grid import Grid, Point
from benchmarks.plain_esper.parts import (
    Fighter,
    Healer,
    Health,
    Position,
    Prop,
    Splat,
    Timer,
    Velocity,
)

_LANDMARKS = 256
_SCRAMBLE = 2654435769


@dataclass
class Shared:
    """What the processors pass to each other."""

    hz: float
    ticks: int = 0
    attacks: list[tuple[Position, Fighter, Point]] = field(default_factory=list)
    heals: list[tuple[Health, float, Health]] = field(default_factory=list)
    over: bool = False


class Rule(esper.Processor):
    def __init__(self, shared: Shared) -> None:
        self.shared = shared


class Timers(Rule):
    def process(self, dt: float) -> None:
        for entity, timer in esper.get_component(Timer):
            timer.ticks += 1
            timer.progress = timer.ticks / timer.period
            if timer.ticks >= timer.period:
                esper.delete_entity(entity)


class Tactics(Rule):
    def process(self, dt: float) -> None:
        sides: dict[frozenset[str], list[Point]] = defaultdict(list)
        for entity, parts in esper.get_components(Position, Velocity, Health, Fighter):
            place, velocity, _, fighter = parts
            sides[fighter.factions].append(
                (place.x, place.y, entity, parts, velocity.x, velocity.y)
            )
        props = [
            (place.x, place.y, entity, (place, None, health, prop), 0.0, 0.0)
            for entity, (place, health, prop) in esper.get_components(Position, Health, Prop)
            if health.current > 0
        ]
        for side in sides:
            self._play(side, sides, Grid(props) if props else None, dt)

    def _play(
        self,
        side: frozenset[str],
        sides: dict[frozenset[str], list[Point]],
        props: Grid | None,
        dt: float,
    ) -> None:
        now, attacks, sqrt, half_way = self.shared.ticks, self.shared.attacks, math.sqrt, 0.5 / dt
        nearest = Grid(p for other in sides if not side & other for p in sides[other]).nearest
        healers, marks = dict(esper.get_component(Healer)), None
        if healers:
            allies = (p for other in sides if side & other for p in sides[other])
            hurt = Grid(p for p in allies if p[3][2].current < p[3][2].maximum)
        for point in sides[side]:
            x, y, entity, (place, velocity, _, fighter), _, _ = point
            if entity in healers and self._tend(point, healers[entity], hurt):
                continue
            goal = enemy = nearest(x, y, fighter.sight, entity)
            if goal is None:
                marks = _landmarks(side, sides) if marks is None else marks
                goal = _nearest_of(marks, point)
            dx, dy = goal[0] - x, goal[1] - y
            squared = dx * dx + dy * dy
            if enemy and squared <= fighter.range * fighter.range:
                velocity.x = velocity.y = 0.0
                if fighter.ready_at > now:
                    continue
                fighter.ready_at = now + fighter.cooldown
                attacks.append((place, fighter, enemy))
                if dx * enemy[4] + dy * enemy[5] <= 0:
                    continue
            elif (
                props
                and fighter.ready_at <= now
                and (prop := props.nearest(x, y, fighter.range, 0))
            ):
                fighter.ready_at = now + fighter.cooldown
                attacks.append((place, fighter, prop))
            pace = fighter.speed / sqrt(squared) if squared else 0.0
            if pace > half_way:
                pace = half_way
            velocity.x, velocity.y = dx * pace, dy * pace

    def _tend(self, point: Point, healer: Healer, hurt: Grid) -> bool:
        x, y, entity, (_, velocity, health, fighter), _, _ = point
        ranked = [
            (parts[2].current / parts[2].maximum, squared, other, parts[2])
            for squared, (_, _, other, parts, _, _) in hurt.within(x, y, fighter.sight)
            if other != entity
        ]
        if ranked:
            velocity.x = velocity.y = 0.0
            if fighter.ready_at <= self.shared.ticks:
                fighter.ready_at = self.shared.ticks + healer.cooldown
                self.shared.heals.append((health, healer.amount, min(ranked)[3]))
        return bool(ranked)


def _landmarks(side: frozenset[str], sides: dict[frozenset[str], list[Point]]) -> list[Point]:
    spacing = 1 << (sum(map(len, sides.values())) // _LANDMARKS).bit_length()
    marks = []
    for other, points in sides.items():
        if not side & other:
            marks += [p for p in points if p[2] * _SCRAMBLE & 0xFFFFFFFF < (1 << 32) // spacing]
            marks += [pick(points, key=lambda point: point[2]) for pick in (min, max)]
    return sorted(marks, key=lambda point: point[2])


def _nearest_of(marks: list[Point], seeker: Point) -> Point:
    best, found, (x, y, entity, *_) = math.inf, seeker, seeker
    for mark in marks:
        dx, dy = mark[0] - x, mark[1] - y
        if (squared := dx * dx + dy * dy) < best and mark[2] != entity:
            best, found = squared, mark
    return found


class Motion(Rule):
    def process(self, dt: float) -> None:
        for _, (place, velocity) in esper.get_components(Position, Velocity):
            place.x += velocity.x * dt
            place.y += velocity.y * dt


class Combat(Rule):
    def process(self, dt: float) -> None:
        fallen: list[Any] = []
        for place, fighter, (_, _, entity, parts, _, _) in self.shared.attacks:
            target, moves, health, other = parts
            dx, dy = target.x - place.x, target.y - place.y
            if health.current > 0 and dx * dx + dy * dy <= fighter.range * fighter.range:
                lead = fighter.level - other.level
                health.current -= fighter.damage * (1.5 if lead >= 5 else 0.5 if lead <= -5 else 1)
                if health.current <= 0:
                    health.current = 0.0
                    fallen.append((entity, target, moves))
        self.shared.attacks.clear()
        for entity, place, moves in fallen:
            clock = Timer(round(2 * self.shared.hz))
            esper.create_entity(
                Position(place.x, place.y), Splat(random.random() * math.tau), clock
            )
            if moves:
                esper.delete_entity(entity)


class Healing(Rule):
    def process(self, dt: float) -> None:
        for source, amount, target in self.shared.heals:
            if source.current > 0 and target.current > 0:
                target.current = min(target.current + amount, target.maximum)
        self.shared.heals.clear()


class Ending(Rule):
    def process(self, dt: float) -> None:
        esper.clear_dead_entities()
        self.shared.ticks += 1
        seen: list[frozenset[str]] = []
        # The query that tactics is about to make anyway, so that esper builds it once.
        for _, parts in esper.get_components(Position, Velocity, Health, Fighter):
            side = parts[3].factions
            if side and side in seen:
                continue
            if any(not side & other for other in seen):
                return
            seen.append(side)
        self.shared.over = True


RULES = Timers, Tactics, Motion, Combat, Healing, Ending
