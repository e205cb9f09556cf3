"""Heals, after the tick's deaths."""

import numpy as np

from ecs_game import Ints, Phase, World, batch
from ecs_game.alliances import allied
from ecs_game.components import Action, Heal, Healed, Healer, Health, Neutral, Reason
from ecs_game.rules import Verdicts, are_dead, values_or

__all__ = ["plugin", "refusal"]


def plugin(world: World) -> None:
    world.add_system(heals, Phase.RESOLVE, after="combat.deaths")


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this heal would be refused now, or None if it would land."""
    return _judge(world, world.rows_of([source]), world.rows_of([target])).reason()


def _judge(world: World, source: Ints, target: Ints) -> Verdicts:
    verdicts, source, target = Verdicts.of_present(world.mask(Health), source, target)
    verdicts.refuse(Reason.NEUTRAL, world.mask(Neutral)[source])
    verdicts.refuse(Reason.SOURCE_DEAD, are_dead(world, source))
    verdicts.refuse(Reason.TARGET_DEAD, are_dead(world, target))
    verdicts.refuse(Reason.NOT_ALLY, (source != target) & ~allied(world, source, target))
    return verdicts


def heals(world: World) -> None:
    """Restore each target by its healer's amount, up to its maximum."""
    if not (asked := world.read_batch(Heal)):
        return
    source, target = world.rows_of(asked.source), world.rows_of(asked.target)
    lands = _judge(world, source, target).report(world, Action.HEAL, asked.source, asked.target)
    amounts, target = values_or(world, Healer.amount, source[lands]), target[lands]
    health, maximum = world.column(Health.current), world.column(Health.maximum)
    np.add.at(health, target, amounts)
    health[target] = np.minimum(health[target], maximum[target])
    world.send(
        batch(Healed, source=asked.source[lands], target=asked.target[lands], amount=amounts)
    )
