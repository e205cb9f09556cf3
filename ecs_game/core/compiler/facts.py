"""What is known about a function beyond its text: from running it, and from compiling it so far."""

import dataclasses
from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from ecs_game.core.compiler import types
from ecs_game.core.compiler.types import (
    NOTHING,
    OBJECT,
    Array,
    Local,
    Object,
    Struct,
    Type,
    Union,
)

ESCAPED = "escaped"
"""The trait of a site whose objects Python gets hold of. They are then Python's from the start."""

REORDERED = "reordered"
"""The trait of a site whose sets would have another order if Python were given a copy."""
_MOST_MEMBERS = 6
_DEEPEST = 6
MANY = "many"
"""The trait of a site that may make an object while an earlier one of its own is still needed."""


class Spelt(NamedTuple):
    """A place in the code, for a process that numbers them otherwise."""

    call: "Spelt | None"
    rest: Any


class Lessons:
    """What machine code has met that it was not made for. The next compilation allows for it."""

    def __init__(self) -> None:
        self.seen: dict[Hashable, list[Type]] = {}
        self.general: set[Hashable] = set()
        """The steps and inputs whose fast form keeps failing."""
        self.replaced: set[Hashable] = set()
        """The inputs that Python has given another object of the same class, during a call."""
        self.failures: Counter[Hashable] = Counter()
        self.edition = 0
        self._numbers: dict[Hashable, int] = {}

    def number(self, key: Hashable) -> int:
        """A short name for a place in the code, which stays from one compilation to the next."""
        return self._numbers.setdefault(key, len(self._numbers))

    def spellings(self) -> list[Spelt]:
        """By number. Each key but that of the outermost call starts with its call's number."""
        found: list[Spelt] = []
        for key in self._numbers:
            found.append(Spelt(found[key[0]], key[1:]) if type(key) is tuple else Spelt(None, key))
        return found

    def numbered(self, key: Hashable) -> Hashable:
        if not isinstance(key, Spelt):
            return key
        return self.number((self.numbered(key.call), *key.rest) if key.call else key.rest)

    def see(self, key: Hashable, kind: Type) -> bool:
        if is_new := kind not in self.seen.setdefault(key, []):
            self.seen[key].append(kind)
            self.edition += 1
        return is_new

    def see_replaced(self, key: Hashable) -> bool:
        if is_new := key not in self.replaced:
            self.replaced.add(key)
            self.edition += 1
        return is_new

    def fail(self, key: Hashable, patience: int) -> None:
        self.failures[key] += 1
        if self.failures[key] >= patience and key not in self.general:
            self.general.add(key)
            self.edition += 1


class Facts:
    """They only grow. A function is specialised again and again, until a run has added none."""

    def __init__(self) -> None:
        self.has_grown = False
        self.has_widened = False
        """Whether this run has used a type that has turned out too narrow."""
        self.interned: dict[Hashable, Any] = {}
        """Objects that are constants of the code, and so must be the same in each run."""
        self._is_outdated = False
        """Whether some value is now Python's, so that the types found for it mean nothing."""
        self._types: dict[Hashable, Type] = {}
        self._flags: set[Hashable] = set()
        self._asked: set[Hashable] = set()
        self._merged: dict[int, int] = {}
        self._held: dict[int, dict[str, Type]] = {}
        self._traits: dict[int, set[str]] = {}
        self._allocations: list[tuple[int, list[Type]]] = []

    def begin_run(self) -> None:
        if self._is_outdated:
            self._types.clear()
            self._held.clear()
        else:
            # What was learnt later in the last run may show more of these, and saves another.
            for site, live in list(self._allocations):
                self.allocate(site, live)
        self._allocations.clear()
        self.has_grown = self.has_widened = self._is_outdated = False
        self._asked.clear()

    def of_sites(self) -> "Facts":
        """Only what its lists and the like hold, which is all that a finished program needs."""
        kept = Facts()
        kept._merged, kept._held = self._merged, self._held
        return kept

    def holds(self, *key: Hashable) -> bool:
        self._asked.add(key)
        return key in self._flags

    def add(self, *key: Hashable) -> None:
        if key not in self._flags:
            self._flags.add(key)
            self._is_outdated |= key[0] in ("called", "object")
            self.has_grown |= key in self._asked

    def type_at(self, key: Hashable) -> Type | None:
        self._asked.add(key)
        return self._types.get(key)

    def widen(self, key: Hashable, kind: Type) -> Type:
        old = self._types.get(key)
        self._types[key] = new = self.join(old, kind)
        self._note(new != old and key in self._asked)
        self._asked.add(key)
        return new

    def _note(self, has_widened: bool) -> None:
        self.has_grown |= has_widened
        self.has_widened |= has_widened

    # Sites: where lists, dicts, sets and dataclasses are made. Those whose values meet are merged.

    def root(self, site: int) -> int:
        while site in self._merged:
            site = self._merged[site]
        return site

    def held(self, site: int, name: str) -> Type | None:
        """The type of its `item`, its `key`, or a field. None while nothing has been put there."""
        self._asked.add(((site := self.root(site)), name))
        return self._held.get(site, {}).get(name)

    def hold(self, site: int, name: str, kind: Type) -> Type:
        old = self._held.get(self.root(site), {}).get(name)
        new = self.join(old, types.variable_type(kind))
        self._held.setdefault(site := self.root(site), {})[name] = new
        self._note(new != old and (site, name) in self._asked)
        self.has_grown |= new != old and "ptr" in new.parts  # `sites_in` has given too few.
        self._asked.add((site, name))
        return new

    def allocate(self, site: int, live: list[Type]) -> None:
        """Note that a site makes an object while values of these types are needed."""
        self._allocations.append((site, live))
        if self.root(site) in self.sites_in(*live):
            self.give_trait(site, MANY)

    def has_trait(self, site: int, trait: str) -> bool:
        self._asked.add(((site := self.root(site)), trait))
        return trait in self._traits.get(site, ())

    def give_trait(self, site: int, trait: str) -> None:
        traits = self._traits.setdefault(site := self.root(site), set())
        self.has_grown |= trait not in traits and (site, trait) in self._asked
        self._is_outdated |= trait == ESCAPED and trait not in traits
        traits.add(trait)

    def sites_in(self, *kinds: Type) -> set[int]:
        found, pending = set(), list(kinds)
        for kind in pending:
            for each in types.within(kind) if "ptr" in kind.parts else ():
                if isinstance(each, Local) and (site := self.root(each.site)) not in found:
                    found.add(site)
                    pending += self._held.get(site, {}).values()
        return found

    def _merge(self, one: int, other: int) -> int:
        one, other = sorted((self.root(one), self.root(other)))
        if one != other:
            self._merged[other], self.has_grown = one, True
            self._traits.setdefault(one, set()).update(self._traits.pop(other, ()))
            for name, kind in self._held.pop(other, {}).items():
                self.hold(one, name, kind)
        return self.root(one)

    # The least type that covers two

    def join(self, one: Type | None, other: Type) -> Type:
        if one is None or one == other:
            return other if one is None or not isinstance(one, Object) else one
        families: dict[Any, Type] = {}
        for member in (*types.members_of(one), *types.members_of(other)):
            earlier = families.get(key := family_of(member))
            families[key] = member if earlier is None else self._join_kin(earlier, member)
        members = list(families.values())
        if OBJECT in members or len(members) > _MOST_MEMBERS or _depth(*members) > _DEEPEST:
            members = [OBJECT, NOTHING] if NOTHING in members else [OBJECT]
        return Union(tuple(members)) if members[1:] else members[0]

    def _join_kin(self, one: Any, other: Any) -> Type:
        if one == other:
            kind: Type = one
        elif isinstance(one, Struct):
            kind = Struct(one.python_class, tuple(map(self.join, one.items, other.items)))
        elif isinstance(one, Local):
            kind = Local(one.python_class, self._merge(one.site, other.site))
        elif isinstance(one, Array):
            both = one.is_packed and other.is_packed, one.is_whole and other.is_whole
            kind = Array(one.item, one.dimensions, *both)
        elif isinstance(one, Object):
            kind = dataclasses.replace(one, path=None)
        else:
            kind = types.variable_type(one)
        return kind


def family_of(kind: Type) -> Any:
    """Types of one family are joined into one. Those of two become members of a union."""
    if isinstance(kind, Struct):
        # What a cursor goes over, or a method is of, has to stay known.
        fixed = list(map(family_of, kind.items)) if types.is_virtual(kind) else []
        return kind.python_class, len(kind.items), *fixed
    if isinstance(kind, Local | Object):
        return type(kind), kind.python_class
    if isinstance(kind, Array):
        return kind.item, kind.dimensions
    return types.variable_type(kind)


def _depth(*kinds: Type) -> int:
    inner = (getattr(kind, "items", None) or getattr(kind, "members", ()) for kind in kinds)
    return max((1 + _depth(*each) if each else 0 for each in inner), default=0)
