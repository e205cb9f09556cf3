"""Heals, after the tick's deaths."""

import numpy as np

from ecs_game import Bools, Floats, Ints, Phase, World, batch
from ecs_game.alliances import allied
from ecs_game.components import Action, Dead, Heal, Healed, Healer, Health, Neutral, Reason
from ecs_game.rules import Verdict, compiled_when_busy, report_refusals, values_or

__all__ = ["plugin", "refusal"]


def plugin(world: World) -> None:
    world.add_system(heals, Phase.RESOLVE, after="combat.deaths")


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this heal would be refused now, or None if it would land."""
    return Verdict(_judge(world, world.rows_of([source]), world.rows_of([target]))[0]).reason


def heals(world: World) -> None:
    """Restore each target by its healer's amount, up to its maximum."""
    if not (asked := world.read_batch(Heal)):
        return
    sources, targets = world.rows_of(asked.source), world.rows_of(asked.target)
    verdicts = _judge(world, sources, targets)
    land = report_refusals(world, Action.HEAL, asked.source, asked.target, verdicts)
    amounts, targets = values_or(world, Healer.amount)[sources[land]], targets[land]
    health, maximum = world.column(Health.current), world.column(Health.maximum)
    np.add.at(health, targets, amounts)
    health[targets] = np.minimum(health[targets], maximum[targets])
    world.send(batch(Healed, source=asked.source[land], target=asked.target[land], amount=amounts))


def _judge(world: World, sources: Ints, targets: Ints) -> Ints:
    allies, health = allied(world, sources, targets), world.column(Health.current)
    masks = world.mask(Health), world.mask(Neutral), world.mask(Dead)
    return _heal_rule(sources, targets, allies, *masks, health)


@compiled_when_busy
def _heal_rule(
    sources: Ints,
    targets: Ints,
    allies: Bools,
    present: Bools,
    neutral: Bools,
    dead: Bools,
    health: Floats,
) -> Ints:
    verdicts = np.zeros(len(sources), np.int64)
    for index in range(len(sources)):
        source, target = sources[index], targets[index]
        if source < 0 or target < 0 or not present[source] or not present[target]:
            verdicts[index] = Verdict.MISSING
        elif neutral[source]:
            verdicts[index] = Verdict.NEUTRAL
        elif dead[source] or health[source] <= 0:
            verdicts[index] = Verdict.SOURCE_DEAD
        elif dead[target] or health[target] <= 0:
            verdicts[index] = Verdict.TARGET_DEAD
        elif source != target and not allies[index]:
            verdicts[index] = Verdict.NOT_ALLY
    return verdicts
