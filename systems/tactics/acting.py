"""Sending a fighter's action, and starting its cooldown."""

import math

from ecs_game import Bools, Floats, Ints, World, batch, compiled
from ecs_game.components import Activity, Attack, Heal, Healer, Position, Weapon

_BARE_COOLDOWN = Weapon().cooldown
# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to take 55. Timers forgive a hundred
# times as much, and one rule for both would move a time such as 0.16666666667 s by a tick.
_ROUNDING = 1 - 1e-12
_FOR_EVER = 2.0**62


def act(world: World, action: type[Attack | Heal], rows: Ints, aims: Ints) -> None:
    if not len(rows):
        return
    world.send(batch(action, source=world.entities(rows), target=world.entities(aims)))
    column, tool = world.column, Healer if action is Heal else Weapon
    cooldowns = world.mask(tool), column(tool.cooldown), world.ticks, float(world.hz)
    _note(
        *(rows, aims, action is Heal, *cooldowns, column(Position.x), column(Position.y)),
        *(column(Activity.ready_at), column(Activity.acted_at), column(Activity.healing)),
        *(column(Activity.aim_x), column(Activity.aim_y)),
    )


@compiled
def _note(
    rows: Ints,
    aims: Ints,
    is_heal: bool,
    equipped: Bools,
    cooldown: Floats,
    now: int,
    hz: float,
    x: Floats,
    y: Floats,
    ready_at: Ints,
    acted_at: Ints,
    healing: Bools,
    aim_x: Floats,
    aim_y: Floats,
) -> None:
    for index, row in enumerate(rows):
        wait = (cooldown[row] if equipped[row] else _BARE_COOLDOWN) * hz * _ROUNDING
        ready_at[row], acted_at[row] = now + math.ceil(min(wait, _FOR_EVER)), now
        aim_x[row], aim_y[row], healing[row] = x[aims[index]], y[aims[index]], is_heal
