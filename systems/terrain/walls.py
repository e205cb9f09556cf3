"""Keeping bodies out of walls. Each move is retraced from the body's `Footing`."""

import math

from ecs_game import World, compiled
from ecs_game.components import (
    Barrier,
    Body,
    Dead,
    Fighter,
    Flying,
    Footing,
    Neutral,
    Position,
    Terrain,
    Velocity,
)

_FIGHTERS_RADIUS = Body().radius
_SHORT_OF_THE_WALL = 1e-6
"""In cells."""


@compiled(strict=True)
def raise_barriers(world: World) -> None:
    """Make a wall of each cell in which a living `Barrier` stands."""
    if Terrain in world:
        terrain, cells = world[Terrain], {}
        for _, barrier, position in world.query(Barrier, Position, without=[Dead]):
            cells[terrain.cell_at(position.x, position.y)] = barrier.blocks_shots
        terrain.set_barriers(cells)


@compiled(strict=True)
def enlist(world: World) -> None:
    """Give a `Footing` to all that can move or be pushed, and take it from the rest."""
    if Terrain in world:
        for entity, _ in world.query(Position, without=[Footing, Flying, Dead]):
            if _is_mobile(world, entity):
                world.add(entity, Footing())
        for entity, _ in world.query(Footing):
            if not (_is_grounded(world, entity) and _is_mobile(world, entity)):
                world.remove(entity, Footing)


@compiled
def _is_grounded(world: World, entity: int) -> bool:
    return world.has(entity, Position) and not (
        world.has(entity, Flying) or world.has(entity, Dead)
    )


@compiled
def _is_mobile(world: World, entity: int) -> bool:
    is_pushed = world.has(entity, Body) and not world.has(entity, Neutral)
    return is_pushed or world.has(entity, Velocity)


@compiled(strict=True)
def note_footing(world: World) -> None:
    """Whatever was put somewhere before this is taken to have jumped there."""
    if Terrain in world:
        terrain = world[Terrain]
        for entity, footing, position in world.query(Footing, Position):
            if _is_stale(terrain, footing, position):
                _dig_out(world, entity, position)
                _stand(terrain, footing, position.x, position.y)


@compiled(strict=True)
def travel(world: World) -> None:
    """Shorten each move by the cost of the ground, and stop it at walls."""
    if Terrain in world:
        for entity, footing, position in world.query(Footing, Position):
            if footing.cost != 1:
                position.x = footing.x + (position.x - footing.x) / footing.cost
                position.y = footing.y + (position.y - footing.y) / footing.cost
            _retrace(world, entity, footing, position)


@compiled(strict=True)
def hold_back(world: World) -> None:
    """Stop at walls whatever has been pushed since."""
    if Terrain in world:
        for entity, footing, position in world.query(Footing, Position):
            if position.x != footing.x or position.y != footing.y:
                _retrace(world, entity, footing, position)


@compiled(strict=True)
def unearth(world: World) -> None:
    """Move out of the way of a wall that was built during the tick."""
    if Terrain in world:
        for entity, footing, position in world.query(Footing, Position):
            if _is_stale(world[Terrain], footing, position):
                _dig_out(world, entity, position)


@compiled
def _is_stale(terrain: Terrain, footing: Footing, position: Position) -> bool:
    has_moved = position.x != footing.x or position.y != footing.y
    return has_moved or footing.stamp != terrain.stamp or footing.room < 0


@compiled
def _dig_out(world: World, entity: int, position: Position) -> None:
    terrain = world[Terrain]
    if terrain.cost_at(position.x, position.y) == math.inf:
        is_tower = world.has(entity, Fighter) and world.get(entity, Fighter).speed == 0
        if not (is_tower or world.has(entity, Barrier)):
            radius = _radius(world, entity)
            position.x, position.y = terrain.standing_place(position.x, position.y, radius)


@compiled
def _retrace(world: World, entity: int, footing: Footing, position: Position) -> None:
    terrain = world[Terrain]
    step = abs(position.x - footing.x) + abs(position.y - footing.y)
    if step < footing.room and footing.stamp == terrain.stamp:
        footing.x, footing.y, footing.room = position.x, position.y, footing.room - step
        return
    if terrain.cost_at(footing.x, footing.y) < math.inf:
        x, y = _slide(terrain, footing.x, footing.y, position.x, position.y)
        x, y = terrain.standing_place(x, y, _radius(world, entity))
        _stand(terrain, footing, x, y)
    position.x, position.y = footing.x, footing.y


@compiled
def _stand(terrain: Terrain, footing: Footing, x: float, y: float) -> None:
    """Look round once, so that most steps need not look at the map at all."""
    cost, (column, row) = terrain.cost_at(x, y), terrain.cell_at(x, y)
    footing.x, footing.y, footing.stamp = x, y, terrain.stamp
    if cost == math.inf:
        footing.cost, footing.room = 1.0, -1.0
        return
    middle_x, middle_y = terrain.centre(column, row)
    is_even = all(
        terrain.cost_of(column + dx, row + dy) == cost for dy in range(-1, 2) for dx in range(-1, 2)
    )
    # Half way into the next cell, the widest body is still clear of any wall beyond that.
    room = terrain.cell - max(abs(x - middle_x), abs(y - middle_y))
    footing.cost, footing.room = cost, room if is_even else 0.0


@compiled
def _slide(terrain: Terrain, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    """Where a point gets to. Its steps are too short to skip a cell, and one axis at a time."""
    dx, dy = to_x - x, to_y - y
    half_cells = 2 * max(abs(dx), abs(dy)) / terrain.cell
    parts = int(half_cells) + 1.0 if half_cells < 1e15 else half_cells
    step_x, step_y = dx / parts, dy / parts
    # By then it has met the map's rim, however fast it is.
    most = 2 * (terrain.width + terrain.height) + 2
    hindered = parts > most
    for _ in range(int(min(parts, most))):
        if terrain.cost_at(x + step_x, y) < math.inf:
            x += step_x
        else:
            x, hindered = _up_to_the_wall(x, step_x, terrain.cell), True
        if terrain.cost_at(x, y + step_y) < math.inf:
            y += step_y
        else:
            y, hindered = _up_to_the_wall(y, step_y, terrain.cell), True
    return (x, y) if hindered or terrain.cost_at(to_x, to_y) == math.inf else (to_x, to_y)


@compiled
def _up_to_the_wall(place: float, step: float, cell: float) -> float:
    return (int(place / cell) + (1 - _SHORT_OF_THE_WALL if step > 0 else _SHORT_OF_THE_WALL)) * cell


@compiled
def _radius(world: World, entity: int) -> float:
    if world.has(entity, Body):
        return world.get(entity, Body).radius
    return _FIGHTERS_RADIUS if world.has(entity, Fighter) else 0.0
