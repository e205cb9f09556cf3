"""The last few things that happened, in words."""

from collections.abc import Iterator

from ecs_game import World
from ecs_game.components import Damaged, Died, Healed, Health, Reason, Refused
from ecs_game.demos.duel.pieces import DIRECTIONS, Duel, Figure, Step, Wait, cell_of
from ecs_game.turns.wording import brief

_LINES = 4


def remember(world: World) -> None:
    for entity, figure, health in world.query(Figure, Health):
        figure.cell_before, figure.health_before = cell_of(world, entity), health.current


def narrate(world: World) -> None:
    told = [_step(world, step) for step in world.read(Step)]
    told += [f"{_name(world, wait.entity)} waits." for wait in world.read(Wait)]
    told += _blows_and_heals(world)
    for refused in world.read(Refused):
        if refused.reason is Reason.PREVENTED and refused.source is not None:
            source, target = _name(world, refused.source), _name(world, refused.target)
            told.append(f"{source} fails to {refused.kind.value} {target}: {refused.detail}.")
    told += [f"{_name(world, died.entity)} falls." for died in world.read(Died)]
    world[Duel].story = (*world[Duel].story, *told)[-_LINES:]


def _step(world: World, step: Step) -> str:
    name = _name(world, step.entity)
    if world.has(step.entity, Figure) and (before := world.get(step.entity, Figure).cell_before):
        column, row = cell_of(world, step.entity)
        for direction, offset in DIRECTIONS.items():
            if offset == (column - before[0], row - before[1]):
                return f"{name} steps {direction}."
    return f"{name} cannot step there."


def _blows_and_heals(world: World) -> Iterator[str]:
    """An event gives its full strength, which may be more than there was to take or to mend."""
    left = {
        entity: figure.health_before
        for entity, figure, _ in world.query(Figure, Health)
        if figure.health_before is not None
    }
    for hit in world.read(Damaged):
        if hit.target in left:
            loss = min(hit.amount, left[hit.target])
            left[hit.target] -= loss
            result = f" for {brief(loss)}, leaving {brief(left[hit.target])}"
            yield _sentence(world, hit, "hits", result if loss else ", to no effect")
    for heal in world.read(Healed):
        if heal.target in left:
            gain = min(heal.amount, world.get(heal.target, Health).maximum - left[heal.target])
            left[heal.target] += gain
            result = f" by {brief(gain)}, to {brief(left[heal.target])}"
            yield _sentence(world, heal, "heals", result if gain else ", to no effect")


def _sentence(world: World, event: Damaged | Healed, verb: str, result: str) -> str:
    return f"{_name(world, event.source)} {verb} {_name(world, event.target)}{result}."


def _name(world: World, entity: int | None) -> str:
    if entity is None or not world.has(entity, Figure):
        return "Something"
    return world.get(entity, Figure).name
