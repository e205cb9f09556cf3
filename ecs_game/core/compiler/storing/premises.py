"""What a program was made from: a route to each of its inputs and constants, and what was there.

If the same routes lead to the same in another process, the compiler would make the same program.
"""

import importlib
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ecs_game.core.compiler import types
from ecs_game.core.compiler.program import Caller, Input, Program, Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.storing.describing import (
    LITERALS,
    Description,
    NotStorable,
    under_its_name,
)
from ecs_game.core.compiler.syntax.source import keep_lines


class Route(NamedTuple):
    how: str
    """As an `Input` has it, or else `import`, `chain` or `source`."""
    parent: int | None
    """The number of an earlier route."""
    name: Any
    """A literal, or in a list the number of an object."""
    is_constant: bool


class Premises:
    def __init__(self, function: FunctionType, caller: Caller) -> None:
        self.description, self._caller = Description(), caller
        self.taken: list[tuple[Any, bytes]] = []
        """Each route, and a digest of what it has led to."""
        self._found: list[Any] = []
        self._first_routes: dict[int, int] = {}
        self.description.constant(function)

    def hold(self, taken: list[tuple[Any, bytes]]) -> bool:
        """Whether these routes lead to what they did."""
        return all(self._take(Route(*route)) == digest for route, digest in taken)

    def note(self, program: Program) -> None:
        routes: dict[Input, int] = {}
        for source in program.inputs.values():
            # What Python gives during a call, and all that it holds, is checked then.
            if source.how != "result" and (source.parent is None or source.parent in routes):
                self._take(self._route_to(source, routes.get(source.parent), program))  # type: ignore[arg-type]
                routes[source] = len(self.taken) - 1
                if source.expected and self._found[-1] is not source.expected[0]:
                    raise NotStorable(f"{source.name} is not where it was")
        for function, _ in program.inlined:
            self._take(Route("source", None, [self.number_of(function)], False))

    def number_of(self, value: Any) -> int:
        """One that no route has met is found by its name."""
        if id(value) not in self.description.numbers:
            if isinstance(value, ModuleType | dict):
                name = (value if isinstance(value, dict) else vars(value)).get("__name__"), ""
            else:
                owner = getattr(value, "owner", None) or getattr(value, "kind", value)
                name = getattr(owner, "__module__", ""), getattr(owner, "__qualname__", "")
            if set(map(type, name)) == {str}:
                self._take(Route("import", None, name, True))
        if id(value) not in self.description.numbers:
            raise NotStorable(f"another process could not find {value!r}")
        return self.description.numbers[id(value)]

    def _route_to(self, source: Input, parent: int | None, program: Program) -> Route:
        how, name = source.how, source.name
        if isinstance(name, types.Type):
            name = types.constant_of(name)
        if how == "item" and source.expected and source.expected[0] in program.chains.values():
            how = "chain"
        if how == "slot":
            name = int(name)
        elif how == "constant" or not _is_literal(name):
            name = [self.number_of(name)]
        return Route(how, parent, name, bool(source.expected))

    def _take(self, route: Route) -> bytes:
        description, found = self.description, self._follow(route)
        if route.is_constant or type(found) not in LITERALS:
            first = self._first_routes.setdefault(id(found), len(self._found))
            description.say(first)
        if not route.is_constant:
            description.variable(found)
        else:
            if type(found) in LITERALS:  # Machine code knows it by its address.
                description.numbers[id(found)] = len(description.objects)
            description.constant(found)
        self._found.append(found)
        self.taken.append((tuple(route), digest := description.digest()))
        return digest

    def _follow(self, route: Route) -> Any:
        """As `Paths._fetch` has machine code do."""
        caller, name = self._caller, route.name
        owner: Any = None if route.parent is None else self._found[route.parent]
        if type(name) is list:
            name = self.description.objects[name[0]]
        if owner is UNBOUND:
            return UNBOUND
        match route.how:
            case "argument":
                return caller.arguments[name]
            case "slot":
                return getattr(caller, Slot(name).name.lower())
            case "constant":
                return name
            case "import":
                if name[0].startswith("ecs_game."):
                    importlib.import_module(name[0])
                return under_its_name(*name)
            case "source":
                return self.description.say("".join(keep_lines(name).lines))
            case "chain":
                return caller.setup.interceptors_of(name)
            case "item":
                return dict.get(owner, name, UNBOUND)
            case "shadow":
                return vars(owner).get(name, UNBOUND)
            case "inherited":
                return types.in_class(owner, name)
            case "function":
                found = getattr(owner, f"__{name.lower()}__")
                return UNBOUND if found is None else found
        try:
            return object.__getattribute__(owner, "cell_contents" if route.how == "cell" else name)
        except (AttributeError, ValueError):
            return UNBOUND


def _is_literal(value: Any) -> bool:
    return all(map(_is_literal, value)) if type(value) is tuple else type(value) in LITERALS
