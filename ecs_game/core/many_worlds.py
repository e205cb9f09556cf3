"""Ticking many worlds in one call."""

from collections.abc import Callable, Sequence

from ecs_game.core.world import World


def tick_all(
    worlds: Sequence[World], n: int, then: Callable[[World], object] | None = None
) -> list[tuple[int, Exception]]:
    """Tick each world `n` times, which may be 0, and then call `then(world)`.

    Return the index and exception of each world that failed, in order. The others all finish.
    """
    failures = []
    for index, world in enumerate(worlds):
        try:
            world.tick(n)
            if then:
                then(world)
        except Exception as error:
            failures.append((index, error))
    return failures
