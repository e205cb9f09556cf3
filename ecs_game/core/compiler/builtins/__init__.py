"""The fast forms. `table` says how they are listed, and importing this package lists them all."""

from ecs_game.core.compiler.builtins import (  # noqa: F401
    applying,
    arrays,
    changes,
    comparing,
    containers,
    dicts,
    draws,
    entities,
    events,
    general,
    iterators,
    lists,
    mathematics,
    numbers,
    objects,
    records,
    scalars,
    sequences,
    symbols,
    tuples,
)
