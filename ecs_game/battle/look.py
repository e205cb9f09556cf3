"""The standard look of units, props and anything else with a Position."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import Floats, Ints, World
from ecs_game.battle.colours import membership_colours
from ecs_game.battle.crowds import dot_radius, draw_crowd, find_crowd
from ecs_game.battle.splats import draw_splats
from ecs_game.components import (
    Activity,
    Appearance,
    Body,
    Dead,
    FactionMember,
    Healer,
    Health,
    Neutral,
    Position,
    Shape,
    Splat,
    Sprite,
    Timer,
    Velocity,
    Weapon,
)
from ecs_game.core.tooling import any_has
from ecs_game.drawing import Layer, Look
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import Rgba, pick, rgba
from ecs_game.drawing.declarations import replaced_in
from ecs_game.drawing.marks import SHAPES

_PROP, _HEAL = "#7d8a6a", "#8dffb4"
_BAR_COLOURS = ("#ff5d52", "#ffc94d", "#6fe08a")
_RADIUS, _PROP_RADIUS = 0.5, 1.0
_MELEE_RANGE = 4.0
"""A weapon that reaches further is drawn as a ranged one."""
_ACTION_SECONDS = 0.3
_DETAIL_PIXELS = 1.0
"""Units of a smaller radius than this are only dots, without shapes, shots or health bars."""
_BAR_PIXELS = 2.5


def draw_standard_look(world: World, canvas: Canvas) -> None:
    entities = _Entities(world, canvas)
    entities.draw_bodies()
    canvas.layer = Layer.EFFECTS
    entities.draw_actions()
    entities.draw_splats()
    canvas.layer = Layer.LABELS
    entities.draw_health_bars()


STANDARD_LOOK = Look(draw_standard_look, layer=Layer.UNITS)


class _Entities:
    """Those of one frame that no other look replaces."""

    def __init__(self, world: World, canvas: Canvas) -> None:
        replaced = replaced_in(world)
        self._world, self._canvas = world, canvas
        self._pixels = _RADIUS * canvas.scale
        self._shown = world.mask(Position, without=[Splat, *replaced])
        self._sprites = any_has(world, Sprite)
        far = self._pixels < _DETAIL_PIXELS
        self._crowd = (
            find_crowd(world, canvas, replaced + [Sprite] * self._sprites) if far else None
        )
        apart = self._shown if self._crowd is None else self._shown & ~self._crowd.units
        self._splats = world.mask(Position, Splat, Timer, without=replaced)
        if self._sprites:
            # One with a Sprite has no shape, but keeps its shots and its health bar.
            apart = apart & (~world.mask(Sprite) | world.mask(Health))
        x, y = world.column(Position.x), world.column(Position.y)
        if np.count_nonzero(apart):
            apart = apart & canvas.visible(x, y, self._largest_radius())
        self._in_view, self.rows = apart, apart.nonzero()[0]
        self.x, self.y = x.take(self.rows), y.take(self.rows)

    def draw_bodies(self) -> None:
        shaped = self
        if self._sprites:
            shaped, plain = copy.copy(self), ~self._has(Sprite)
            shaped.rows, shaped.x, shaped.y = self.rows[plain], self.x[plain], self.y[plain]
        if len(shaped.rows):
            shaped.draw_shapes()
        if self._crowd is not None:
            draw_crowd(self._world, self._canvas, self._crowd)

    def draw_shapes(self) -> None:
        world, rows = self._world, self.rows
        shape = self._shapes()
        colour, second_colour = self._colours(rows)
        if len(world.rows(Dead)):
            for each in (colour, second_colour):
                if each is not None:
                    each[self._has(Dead), 3] = 70
        self._canvas.shapes(
            self.x,
            self.y,
            self._radii(rows),
            colour,
            shape=shape,
            angle=self._headings(shape),
            second_colour=second_colour,
            rim=0.55,
        )

    def draw_splats(self) -> None:
        splats = self._splats if self._crowd is None else self._splats & ~self._crowd.sparks
        draw_splats(self._world, self._canvas, splats.nonzero()[0])

    def draw_actions(self) -> None:
        """A streak that flies to the target of each recent attack, and a beam for each heal."""
        world, canvas = self._world, self._canvas
        if self._pixels < _DETAIL_PIXELS:
            return
        duration = max(_ACTION_SECONDS * world.hz, 2.0)
        acted_at = world.column(Activity.acted_at)
        recent = self._shown & world.mask(Activity) & (acted_at > world.ticks - duration)
        aim_x, aim_y = world.column(Activity.aim_x), world.column(Activity.aim_y)
        recent &= self._in_view | canvas.visible(aim_x, aim_y)
        if not len(rows := recent.nonzero()[0]):
            return
        x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
        aim_x, aim_y = aim_x[rows], aim_y[rows]
        progress = (world.ticks - acted_at[rows]) / duration
        heals = world.column(Activity.healing)[rows]

        head = np.where(heals, 1.0, np.minimum(1.5 * progress + 0.1, 1.0))
        reach = np.maximum(np.hypot(aim_x - x, aim_y - y), 1e-9)
        tail = np.where(heals, 0.0, np.maximum(head - 2.5 / reach, 0.0))
        colour = self._colours(rows)[0] // 2 + np.uint8(128)
        colour[heals] = rgba(_HEAL)
        canvas.lines(
            x + (aim_x - x) * tail,
            y + (aim_y - y) * tail,
            x + (aim_x - x) * head,
            y + (aim_y - y) * head,
            colour,
            width=0.1,
            opacity=np.where(heals, 0.5 * (1 - progress), 0.9 * (1 - progress**3)),
        )
        if not len(swell := progress[heals]):
            return
        canvas.shapes(
            aim_x[heals], aim_y[heals], 0.7 + swell / 2, _HEAL, shape=Shape.RING, opacity=1 - swell
        )

    def draw_health_bars(self) -> None:
        """Over the hurt only: a full bar on every unit would hide the battle."""
        world = self._world
        if self._pixels < _BAR_PIXELS:
            return
        current, maximum = world.column(Health.current), world.column(Health.maximum)
        rows = self.rows[self._has(Health)]
        rows = rows[(current[rows] < maximum[rows]) & (current[rows] > 0)]
        share, radius = current[rows] / maximum[rows], self._radii(rows)
        height = max(0.16, 1.2 / self._canvas.scale)
        left = world.column(Position.x)[rows] - 1.2 * radius
        bottom = world.column(Position.y)[rows] + 1.2 * radius + height / 2
        colour = pick(_BAR_COLOURS, (share * len(_BAR_COLOURS)).astype(int))
        self._canvas.rectangles(left, bottom, 2.4 * radius, height, "#3a4352d0")
        self._canvas.rectangles(left, bottom, 2.4 * radius * share, height, colour)

    def _has(self, kind: type, rows: Ints | None = None) -> NDArray[np.bool_]:
        return self._world.mask(kind).take(self.rows if rows is None else rows)

    def _largest_radius(self) -> float:
        world, largest = self._world, _PROP_RADIUS
        for kind in (Body, Appearance):
            if len(rows := world.rows(kind)):
                largest = max(largest, np.fmax.reduce(world.column(kind.radius).take(rows)))
        return 1.5 * largest

    def _radii(self, rows: Ints) -> Floats | float:
        world = self._world
        radius: Any = _RADIUS
        if len(world.rows(Neutral)):
            radius = np.where(self._has(Neutral, rows), _PROP_RADIUS, radius)
        for kind in (Body, Appearance):
            if len(world.rows(kind)):
                radius = np.where(self._has(kind, rows), world.column(kind.radius)[rows], radius)
        if self._sprites:
            radius = np.where(self._has(Sprite, rows), world.column(Sprite.width)[rows] / 2, radius)
        visible: Floats | float = np.maximum(radius, dot_radius(self._canvas))
        return visible

    def _shapes(self) -> NDArray[np.uint8]:
        world = self._world
        chosen = world.rows(Appearance)
        if self._pixels < _DETAIL_PIXELS and not len(chosen):
            return np.array(SHAPES.index(Shape.CIRCLE), np.uint8)
        shape = np.full(len(self.rows), SHAPES.index(Shape.CIRCLE), np.uint8)
        ranged = self._has(Weapon) & (world.column(Weapon.range).take(self.rows) > _MELEE_RANGE)
        shape[ranged] = SHAPES.index(Shape.TRIANGLE)
        shape[self._has(Healer)] = SHAPES.index(Shape.CROSS)
        shape[self._has(Neutral)] = SHAPES.index(Shape.SQUARE)
        if len(chosen):
            own = self._has(Appearance)
            shape[own] = world.column(Appearance.shape).codes[self.rows[own]] - 1
        return shape

    def _headings(self, shape: NDArray[np.uint8]) -> Floats | float:
        """A triangle points the way it is going or, standing still, where it last aimed."""
        world = self._world
        pointed = np.flatnonzero(shape == SHAPES.index(Shape.TRIANGLE))
        if not len(pointed):
            return 0.0
        rows = self.rows[pointed]
        moves = self._has(Velocity, rows)
        dx, dy = (np.where(moves, world.column(f)[rows], 0) for f in (Velocity.x, Velocity.y))
        acted = self._has(Activity, rows) & (world.column(Activity.acted_at)[rows] >= 0)
        aims = acted & (dx == 0) & (dy == 0)
        dx = np.where(aims, world.column(Activity.aim_x)[rows] - self.x[pointed], dx)
        dy = np.where(aims, world.column(Activity.aim_y)[rows] - self.y[pointed], dy)
        angle = np.zeros(len(shape))
        angle[pointed] = np.arctan2(dy, dx, dtype=np.float32)
        return angle

    def _colours(self, rows: Ints) -> tuple[Rgba, Rgba | None]:
        """The colour of each one's first faction and, if any has several, of its last."""
        world = self._world
        factions = world.column(FactionMember.factions)
        memberships = factions.values
        codes = factions.codes.take(rows) * self._has(FactionMember, rows)
        sides = [0, -1] if any(len(names or ()) > 1 for names in memberships) else [0]
        colours = [pick(membership_colours(memberships, side), codes) for side in sides]
        if len(world.rows(Neutral)):
            for colour in colours:
                colour[self._has(Neutral, rows)] = rgba(_PROP)
        if len(world.rows(Appearance)):
            names = world.column(Appearance.colour)[rows]
            own = self._has(Appearance, rows) & (names != "")
            for colour in colours:
                colour[own] = pick([name or "white" for name in names.values], names.codes[own])
        return colours[0], colours[1] if len(colours) > 1 else None
