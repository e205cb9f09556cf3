"""What stands in for esper's registry of event handlers while a world is its current context.

Esper keeps a registry for each context. Left so, a handler set at import or in a processor's
`__init__` would never hear a world's events, and one that died outside its context would raise.
"""

import weakref
from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSet
from typing import Any, TypeAlias

Reference: TypeAlias = weakref.ref[Callable[..., object]]


class Handlers(MutableMapping[str, Any]):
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
                    self[name].discard(reference)
                    self[name].add(reference)

    def __getitem__(self, name: str) -> "_Named":
        """Never a KeyError, since esper first stores an empty set and then fetches it."""
        return _Named(self, name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] or default

    def __contains__(self, name: object) -> bool:
        return bool(_Named(self, name))

    def __setitem__(self, name: str, references: Iterable[Reference]) -> None:
        kept = list(references)
        del self[name]
        for reference in kept:
            self[name].add(reference)

    def __delitem__(self, name: str) -> None:
        self.own.pop(name, None)
        self.outside.pop(name, None)

    def __iter__(self) -> Iterator[str]:
        return iter([name for name in {**self.own, **self.outside} if name in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _Named(MutableSet[Reference]):
    """The living handlers of one event. They are told apart by function, not by reference.

    Esper's own `remove_handler` misses a bound method, since it makes another kind of reference.
    """

    def __init__(self, handlers: Handlers, name: Any) -> None:
        self._own, self._outside, self._name = handlers.own, handlers.outside, name

    def __iter__(self) -> Iterator[Reference]:
        both = [*self._own.get(self._name, ()), *self._outside.get(self._name, ())]
        # Lazily, since one handler may be the end of the next.
        return (reference for reference in dict.fromkeys(_live(both)) if reference() is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, reference: Any) -> bool:
        return any(each() == reference() for each in self)

    def add(self, reference: Any) -> None:
        # A new reference, without esper's callback, which looks in whichever context is current.
        earlier = _live(self._own.get(self._name, []))
        self._own[self._name] = [*earlier, type(reference)(reference())]

    def discard(self, reference: Reference) -> None:
        function, name = reference(), self._name
        self._own[name] = [each for each in self._own.get(name, []) if each() != function]
        if outside := self._outside.get(name):
            outside.difference_update([each for each in outside if each() == function])
            if not outside:
                del self._outside[name]

    # Esper removes a handler that has died, which no longer counts as one of the set.
    remove = discard


def _live(references: list[Reference]) -> list[Reference]:
    return [reference for reference in references if reference() is not None]
