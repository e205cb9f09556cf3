"""What the core and the libraries need from the layers above. The front page fills it in."""

from collections.abc import Callable
from typing import Any


class Host:
    components: str
    """The module of the classes that every scene and save may name."""
    libraries: list[str]
    """More such modules."""
    systems: str
    """The package of the built-in plugins."""
    demos: str
    released_systems: list[str]
    """These three hold the built-in names that are not newcomers. A newcomer yields to a user's."""
    released_demos: list[str]
    released_classes: list[str]
    save: Callable[[Any, Any], None]
    load: Callable[..., Any]
    reload: Callable[..., None]
    takes_an_earlier_place: Callable[[Any, Any], bool]
    renew_functions: Callable[[Any], None]
    follower: Callable[[Any], Any]
    """These three notice code that has been defined again, as when a cell is run twice."""
    shown: Callable[[Any], Any]
    fork: Callable[..., Any]
    collect: Callable[..., Any]
    standard_look: Callable[[], Any]
    """The `Look` that every world has without declaring it."""


HOST = Host()
