"""What stands in for esper's registry of event handlers while a world is its current context.

Esper keeps a registry for each context. Left so, a handler set at import or in a processor's
`__init__` would never hear a world's events, and one that died outside its context would raise.
"""

import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

Reference: TypeAlias = weakref.ref[Callable[..., object]]


class Handlers:
    """A world's own handlers, in the order set, and then those set outside any world."""

    def __init__(self) -> None:
        self.own: dict[str, list[Reference]] = {}
        self.outside: dict[str, set[Reference]] = {}

    def follow(self, registry: Any) -> None:
        """Note the registry that was current before this world's."""
        self.outside = registry.outside if isinstance(registry, Handlers) else registry

    def claim(self, processor: object, registry: Any) -> None:
        """Take over the handlers that are a processor's methods, so no other world calls them."""
        self.follow(registry)
        for name, references in list(self.outside.items()):
            for reference in list(references):
                if getattr(reference(), "__self__", None) is processor:
                    self[name].remove(reference)
                    self[name].add(reference)

    def get(self, name: str, default: object = None) -> list[Reference]:
        return list(dict.fromkeys(_live([*self.own.get(name, ()), *self.outside.get(name, ())])))

    def __contains__(self, name: str) -> bool:
        return True

    def __getitem__(self, name: str) -> "_Named":
        return _Named(self, name)


class _Named:
    """The handlers of one event, with the methods that esper calls on its set of them."""

    def __init__(self, handlers: Handlers, name: str) -> None:
        self._handlers, self._name = handlers, name

    def add(self, reference: Any) -> None:
        own = self._handlers.own
        # A new reference, without esper's callback, which looks in whichever context is current.
        own[self._name] = [*_live(own.get(self._name, [])), type(reference)(reference())]

    def remove(self, reference: Reference) -> None:
        own, outside = self._handlers.own, self._handlers.outside
        own[self._name] = [each for each in own.get(self._name, []) if each != reference]
        if reference in outside.get(self._name, ()):
            outside[self._name].remove(reference)
            if not outside[self._name]:
                del outside[self._name]


def _live(references: list[Reference]) -> list[Reference]:
    return [reference for reference in references if reference() is not None]
