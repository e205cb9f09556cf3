"""The field in glowing lines. Points are complex numbers."""

import functools
import math

import numpy as np

from ecs_game import World
from ecs_game.components import Body, Position, Splat, Timer, Velocity
from ecs_game.demos.asteroids import delays
from ecs_game.demos.asteroids.things import CENTRE, FIELD, Bonus, Missile, Rock, Saucer, Ship
from ecs_game.demos.asteroids.vectors import Vectors, towards, vector
from ecs_game.drawing import Canvas, splat_dots

SHIP, ROCK, SAUCER, FLAME, POINTS = "#6ff2ff", "#cfd8ec", "#ff6bd6", "#ffb347", "#ffe9a0"

HULL = np.array([26, -19 + 16j, -11 + 9j, -11 - 9j, -19 - 16j, 26])
_FLAME = np.array([6j, -1, -6j])
_DISC = np.array([-23, -10 + 7j, 10 + 7j, 23, 11 - 10j, -11 - 10j, -23, 23])
_DOME = np.array([-10 + 7j, -6 + 16j, 6 + 16j, 10 + 7j])
_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 33))
_FLASH = 0.2
"""The share of a splat's life for which its flash lasts."""
_STARS = np.random.default_rng(1979).random((4, 140))


def draw_stars(world: World, canvas: Canvas) -> None:
    x, y, size, phase = _STARS
    twinkle = np.sin(world.ticks * world.dt * (1 + 2 * phase) + math.tau * phase)
    opacity = 0.15 + 0.3 * size + 0.08 * twinkle
    canvas.shapes(x * FIELD, y * FIELD, 0.9 + size**4, "#b9c8ff", opacity=opacity)


def draw_things(world: World, canvas: Canvas) -> None:
    seconds = world.ticks * world.dt
    outlines = []
    for _, rock, place, body in world.query(Rock, Position, Body):
        outline, spin = _rock_shape(rock.outline)
        turned = towards(spin * seconds * 32 / body.radius)
        outlines.append(vector(place) + outline * body.radius * turned)
    glow(canvas, outlines, ROCK)

    for _, _, place, timer in world.query(Saucer, Position, Timer):
        leaving = min(20 * (1 - timer.progress), 1.0)
        glow(canvas, [vector(place) + _DISC, vector(place) + _DOME], SAUCER, leaving)
    _draw_missiles(world, canvas)
    _draw_ship(world, canvas, seconds)
    for _, bonus, place, timer in world.query(Bonus, Position, Timer):
        fading = 1 - timer.progress**2
        canvas.text(str(bonus.points), place.x, place.y + 44, 22, POINTS, opacity=fading)


def draw_splats(world: World, canvas: Canvas) -> None:
    """The standard splat's dots, with a flash, and a streak behind each."""
    for _, splat, place, timer in world.query(Splat, Position, Timer):
        now = splat_dots(timer.progress, splat.angle, splat.scale)
        before = splat_dots(timer.progress - 0.12, splat.angle, splat.scale)
        x, y, radius = place.x + now.x, place.y + now.y, now.radius
        canvas.lines(place.x + before.x, place.y + before.y, x, y, now.colour, width=radius)
        canvas.shapes(x, y, 3.5 * radius, now.colour, opacity=0.2)
        canvas.shapes(x, y, 1.3 * radius, now.colour)
        if (flash := timer.progress / _FLASH) < 1:
            ring = vector(place) + _CIRCLE * splat.scale * (4 + 12 * flash**0.5)
            glow(canvas, [ring], POINTS, (1 - flash) ** 2)


def glow(canvas: Canvas, paths: list[Vectors], colour: str, opacity: float = 1.0) -> None:
    """Lines through each path's points, bright in a faint halo, as on a vector screen."""
    if paths:
        start = np.concatenate([path[:-1] for path in paths])
        end = np.concatenate([path[1:] for path in paths])
        ends = start.real, start.imag, end.real, end.imag
        for width, strength in (13, 0.05), (6.5, 0.13), (2.4, 1.0):
            canvas.lines(*ends, colour, width=width, opacity=strength * opacity)


@functools.lru_cache(maxsize=256)
def _rock_shape(seed: int) -> tuple[Vectors, float]:
    """A closed outline of radius about 1, and its spin in radians a second."""
    rng, corners = np.random.default_rng(seed), 12
    angles = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) * math.tau / corners
    radii = rng.uniform(0.92, 1.1, corners)
    radii[rng.integers(corners, size=3)] = rng.uniform(0.62, 0.8, 3)
    points = radii * np.exp(1j * angles)
    return np.append(points, points[0]), rng.uniform(-1, 1)


def _draw_missiles(world: World, canvas: Canvas) -> None:
    for _, missile, place, velocity, timer in world.query(Missile, Position, Velocity, Timer):
        colour, left = SAUCER if missile.hostile else SHIP, min(10 * (1 - timer.progress), 1.0)
        tail = vector(place) - vector(velocity) * min(timer.progress * timer.seconds, 0.1)
        glow(canvas, [np.array([tail, vector(place)])], colour, 0.6 * left)
        canvas.shapes(place.x, place.y, [8, 3.5], [colour, "white"], opacity=[0.3 * left, left])


def _draw_ship(world: World, canvas: Canvas, seconds: float) -> None:
    for _, ship, place in world.query(Ship, Position):
        centre, turned = vector(place), towards(ship.angle)
        if ship.thrust:
            length = 20 + 7 * math.sin(70 * seconds)
            flame = _FLAME.real * length + _FLAME.imag * 1j - 13
            glow(canvas, [centre + flame * turned], FLAME)
        glow(canvas, [centre + HULL * turned], SHIP)

    # A ghost, in a ring that closes, shows where and when the next ship comes.
    if (waited := delays.progress(world, "ship")) is not None:
        ring = CENTRE + 44j * np.exp(-1j * np.linspace(0, math.tau * waited, 40))
        glow(canvas, [CENTRE + HULL * 1j, ring], SHIP, waited * (0.3 + 0.1 * math.sin(8 * seconds)))
