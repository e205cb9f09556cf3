"""What the core needs from the layers above it. The package's front page fills it in."""

from collections.abc import Callable
from typing import Any


class Host:
    components: str
    """The module of the classes that every scene and save may name."""
    systems: str
    """The package of the built-in plugins."""
    demos: str
    save: Callable[[Any, Any], None]
    load: Callable[..., Any]


HOST = Host()
