"""A world goes by the exact class. These are the classes that a user may take for another."""

import dataclasses
from collections.abc import Iterable

from ecs_game.core.errors import warn


def warn_of_lookalikes(kind: type, known: Iterable[type]) -> None:
    """For when a world first meets a class as a component, an event or a resource."""
    name = kind.__name__
    if was_defined_again(kind, known):
        warn(
            f"the class {name} has been defined again, and this world already knows the other "
            f"{name}; what belongs to one will not be found under the other. Make a new world, or "
            "give the two classes different names"
        )
    if not _is_built_in(kind) and not hasattr(kind, "__extensible__"):
        for base in filter(_is_built_in, kind.__mro__):
            warn(
                f"{name} extends {base.__name__}, but systems go by the exact class, so those for "
                f"{base.__name__} will ignore it. Use a {base.__name__} itself, with a class of "
                f"your own beside it that does not extend {base.__name__}"
            )
            break


def was_defined_again(kind: type, known: Iterable[type]) -> bool:
    return any(
        other.__qualname__ == kind.__qualname__
        and other.__module__ == kind.__module__
        and other is not kind
        for other in known
    )


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("ecs_game.") and dataclasses.is_dataclass(kind)
