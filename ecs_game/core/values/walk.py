"""The one walk over plain objects, which copies, digests, sizes, saves and verify share.

It turns objects into nodes. Each object is visited once, however many hold it, and nothing
recurses, so objects may be linked to any depth.
"""

import copyreg
import itertools
import reprlib
import types
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.errors import StaleViewError
from ecs_game.core.layers import Layer
from ecs_game.core.schema.views import is_view_class
from ecs_game.core.values.forms import (
    ATOMS,
    GENERIC_ALIAS,
    ROSTER,
    Form,
    attributes_of,
    field_names,
    form_of,
    telling_names,
    without_caches,
)

Part: TypeAlias = Any
"""A Node, or a number, None or short text, which stands for itself."""
Fields: TypeAlias = Collection[tuple[type, str]]

NUMBERS = ATOMS - {str}
LONG_TEXT = 200
"""Longer text gets a node, so that it too is dealt with once."""
UNMADE: Any = object()


class Purpose(Enum):
    COPY = auto()
    """As `copy.deepcopy` sees an object."""
    SAVE = auto()
    """Every attribute of a dataclass."""
    COMPARE = auto()
    """The attributes that tell one state from another, in a fixed order."""


class Node:
    """One object, taken apart."""

    __slots__ = (
        *("brief", "detail", "form", "kind", "links", "made"),
        *("names", "parts", "settled", "value"),
    )
    form: Form
    kind: Any

    def __init__(self, value: Any) -> None:
        self.value = value
        self.parts: list[Part] = []
        """Items or attributes. A dict's keys and values alternate. For REDUCED, see `_reduce`."""
        self.links: list[Node] = []
        """The parts that are nodes."""
        self.names: tuple[str, ...] = ()
        """Of a record's parts."""
        self.detail: Any = None
        """A deque's maxlen, a default factory, a shape, a constructor, or why it is OPAQUE."""
        self.settled = False
        """Set by `inside_out` if no loop can be reached from it."""
        self.made = UNMADE
        self.brief = ""

    def stand_for(self, value: object) -> None:
        """From now on, be this value as it is."""
        self.form, self.kind, self.value = Form.CONSTANT, type(value), value
        self.parts, self.links = [], []


class Walk:
    def __init__(
        self, purpose: Purpose, ignored: Fields = (), copies: Mapping[int, Any] | None = None
    ) -> None:
        self.nodes: list[Node] = []
        """Nearest first. They keep their objects alive, so that no other can take an id."""
        self._copying, self._comparing = purpose is Purpose.COPY, purpose is Purpose.COMPARE
        self._ignored, self._copies = ignored, copies or {}
        self._by_id: dict[int, Node] = {}
        self._visited = 0

    def add(self, values: Iterable[object]) -> list[Part]:
        """Walk through these values and all that they hold. Gives the part for each."""
        parts = self.start(values)
        for _ in self:
            pass
        return parts

    def start(self, values: Iterable[object]) -> list[Part]:
        """As `add`, but the walking is left to whoever iterates."""
        holder = Node(None)
        holder.parts = list(values)
        self._link(holder)
        return holder.parts

    def __iter__(self) -> Iterator[Node]:
        """Each node before the walk goes into it, which `stand_for` prevents."""
        while self._visited < len(self.nodes):
            node = self.nodes[self._visited]
            self._visited += 1
            if id(node.value) in self._copies:
                node.stand_for(self._copies[id(node.value)])
            else:
                self._take_apart(node)
            yield node
            if not NUMBERS.issuperset(map(type, node.parts)):
                self._link(node)

    def _link(self, node: Node) -> None:
        parts, links, by_id = node.parts, node.links, self._by_id
        for place, value in enumerate(parts):
            if (kind := type(value)) in NUMBERS or (kind is str and len(value) <= LONG_TEXT):
                continue
            if (inner := by_id.get(id(value))) is None:
                inner = by_id[id(value)] = Node(value)
                self.nodes.append(inner)
            parts[place] = inner
            links.append(inner)

    def _take_apart(self, node: Node) -> None:
        value = node.value
        node.kind = kind = np.ndarray if type(value) is Layer else type(value)
        node.form = form = form_of(kind, self._copying)
        if form is _RECORD:
            self._attributes(node)
        elif form in _CONTAINERS and (kind in _BARE or not (self._copying and _holds_more(value))):
            if form is _DICT:
                node.parts = list(itertools.chain.from_iterable(value.items()))
                node.detail = getattr(value, "default_factory", None)
            else:
                node.parts, node.detail = list(value), getattr(value, "maxlen", None)
        elif form is Form.ARRAY and value.dtype == object:
            node.form, node.parts, node.detail = Form.OBJECT_ARRAY, list(value.flat), value.shape
        elif form is Form.ARRAY and value.dtype.hasobject and self._copying:
            node.form = Form.SELF_COPYING
        elif form not in _LEAVES or (form is Form.ARRAY and value.dtype.hasobject):
            self._reduce(node)

    def _attributes(self, node: Node) -> None:
        value = node.value
        if is_view_class(node.kind):
            node.kind = value.__class__
            try:
                held = {name: getattr(value, name) for name in field_names(node.kind)}
            except StaleViewError as error:
                node.form, node.detail = Form.OPAQUE, error
                return
        else:
            held = attributes_of(value)
        names = tuple(name for name in held if name != ROSTER) if ROSTER in held else tuple(held)
        if self._comparing:
            names = telling_names(value, names)
            if self._ignored:
                names = tuple(name for name in names if (node.kind, name) not in self._ignored)
        elif GENERIC_ALIAS in held and not self._copying:
            names = tuple(name for name in names if name != GENERIC_ALIAS)
        node.names, node.parts = names, list(map(held.__getitem__, names))

    def _reduce(self, node: Node) -> None:
        """The parts are the state, the list's items, the dict's pairs, and then the arguments."""
        value = node.value
        recipe: str | tuple[Any, ...]
        try:
            if isinstance(value, types.MethodType):
                recipe = types.MethodType, (value.__func__, value.__self__)
            elif isinstance(value, BaseException) and not self._copying:
                recipe = value.__reduce_ex__(4)  # Importing Dask registers another way for all.
            elif reducer := copyreg.dispatch_table.get(node.kind):
                recipe = reducer(value)
            else:
                recipe = value.__reduce_ex__(4)
        except Exception as error:
            node.form, node.detail = Form.OPAQUE, error
            return
        if isinstance(recipe, str):
            node.form, node.detail = Form.CONSTANT, recipe
            return
        padded: tuple[Any, ...] = (*recipe, None, None, None)
        node.detail, arguments, state, items, pairs = padded[:5]
        if self._comparing:
            state = without_caches(node.kind, state)
        if type(state) is dict and not (state or self._copying):
            state = None  # Merely reading an exception's `__dict__` gives it one.
        if isinstance(value, set | frozenset) and not self._copying:
            arguments = [set(value)]  # The recipe lists them in the order of their hashes.
        node.form = Form.REDUCED
        node.parts = [state, items and list(items), pairs and list(pairs), *arguments]


_RECORD, _DICT = Form.RECORD, Form.DICT
_CONTAINERS = {Form.TUPLE, Form.FROZENSET, Form.LIST, Form.DEQUE, Form.SET, Form.DICT}
_LEAVES = {Form.CONSTANT, Form.ARRAY, Form.BYTEARRAY, Form.SELF_COPYING}
_BARE = {tuple, list, dict}


def _holds_more(container: object) -> bool:
    """Whether it has attributes, or a default factory that is itself an object to be copied."""
    factory = getattr(container, "default_factory", None)
    return bool(getattr(container, "__dict__", None)) or form_of(type(factory), True) not in _LEAVES


def are_atoms(values: list[Any]) -> bool:
    """Whether each would stand for itself in a walk."""
    kinds = set(map(type, values))
    if str in kinds and any(type(each) is str and len(each) > LONG_TEXT for each in values):
        return False
    return kinds <= ATOMS


def nodes_among(parts: Iterable[Part]) -> list[Node]:
    return [part for part in parts if type(part) is Node]


def postorder(roots: Iterable[Node], onward: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Each node after those that it leads to, but for any that lead back to it."""
    order, seen = [], set()
    path: list[Node] = []
    ways = [iter(roots)]
    while ways:
        for node in ways[-1]:
            if node not in seen:
                seen.add(node)
                if not node.links:
                    order.append(node)
                    continue
                path.append(node)
                ways.append(iter(onward(node)))
                break
        else:
            ways.pop()
            if path:
                order.append(path.pop())
    return order


def inside_out(nodes: Sequence[Node], is_new: Callable[[Node], bool]) -> list[Node]:
    """The new ones among these and all they lead to, as in `postorder`, with `settled` set.

    It is quickest when given every node, in the order of a walk.
    """
    order: list[Node] = []
    left: list[Node] = []
    for node in filter(is_new, reversed(nodes)):
        if not node.settled:
            (order if _settles(node) else left).append(node)
    if left:
        rest = postorder(
            reversed(left), lambda node: (n for n in node.links if not n.settled and is_new(n))
        )
        for node in rest:
            _settles(node)
        order += rest
    return order


def _settles(node: Node) -> bool:
    for link in node.links:
        if not link.settled:
            return False
    node.settled = True
    return True


def place_of(wanted: Node, root: Node) -> str:
    """The shortest way from one node to another, as in `.rooms[3].name`."""
    holders, queue = {root: root}, [root]
    for node in queue:
        for link in node.links:
            if link not in holders:
                holders[link] = node
                queue.append(link)
    steps = []
    while wanted is not root:
        holder = holders[wanted]
        steps.append(_step(holder, holder.parts.index(wanted)))
        wanted = holder
    return "".join(reversed(steps))


def _step(holder: Node, place: int) -> str:
    if holder.form is Form.RECORD:
        return f".{holder.names[place]}"
    if holder.form is Form.DICT:
        key = holder.parts[place - place % 2]
        return f"[{reprlib.repr(key.value if type(key) is Node else key)}]"
    return "" if holder.form is Form.REDUCED else f"[{place}]"
