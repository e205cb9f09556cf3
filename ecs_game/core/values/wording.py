"""Values as text that is equal for equal values, in any process, and that a person can read.

A node has a *brief*, by which its holders mention it: its own text if that is short, and otherwise
a hash of it. So it makes no difference whether two holders share one value or have one each. A node
that leads to a loop has no text of its own, and its brief is a number.
"""

import hashlib
import types
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from ecs_game.core.values.forms import ATOMS, NAMED, UNORDERED, Form, field_names
from ecs_game.core.values.walk import Node, Part, Purpose, Walk, inside_out, nodes_among

_LONGEST_BRIEF = 200
_SMALL_ARRAY = 16
_ROUNDS = 16
"""How far to look around objects that nothing else tells apart."""
_LOOPED = "..."
_GAP = "\0"
"""Never in a text, since `repr` escapes it."""
_BUFFERS = {np.ndarray, bytes, bytearray}
_BRACKETS = {Form.DEQUE: "[{}]", Form.OBJECT_ARRAY: "[{}]", Form.TUPLE: "({})"}


def describe(value: object) -> str:
    """Like `repr`, but whole, and the same for equal values in any process."""
    if type(value) in ATOMS:
        return _atom(value)
    parts = (walk := Walk(Purpose.COMPARE)).add([value])
    wording = Wording(walk, parts)
    return " ".join([wording.whole(parts[0]), *wording.unnumbered])


def brief(part: Part) -> str:
    return part.brief if type(part) is Node else _atom(part)


def in_order(members: Sequence[Part]) -> list[Part]:
    """A set's members, in an order that does not depend on their hashes."""
    _abbreviate(nodes_among(members))
    return sorted(members, key=lambda each: _spelt(each) if _is_looped(each) else brief(each))


class Wording:
    """Gives briefs to all that the roots of one walk lead to."""

    def __init__(self, walk: Walk, roots: Sequence[Part]) -> None:
        looped = [node for node in _abbreviate(walk.nodes) if not node.settled]
        self._numbered = _number(nodes_among(roots)) if looped else []
        self._told: set[str] = set()
        rest = [node for node in looped if node.brief == _LOOPED]
        _tell_apart(rest)
        self._rest = set(rest)
        self.unnumbered = sorted(_spelt(node) for node in rest)
        """The text of each looped node that can be reached only through a set."""

    def loops(self) -> list[str]:
        """What the briefs of looped nodes stand for."""
        return [*map(_spelt, self._numbered), *self.unnumbered]

    def take_as_told(self, nodes: Iterable[Node]) -> None:
        """Leave it to `root`, or the caller, to spell out the looped ones among these."""
        self._told.update(node.brief for node in nodes if not node.settled)

    def root(self, part: Part) -> str:
        """As `whole`, for one that was taken as told."""
        if _is_looped(part):
            self._told.discard(part.brief)
        return self.whole(part)

    def whole(self, part: Part) -> str:
        """The text with each brief spelt out, where this wording first mentions it."""
        if type(part) is not Node or not self._has_more_to_tell(part):
            return brief(part)
        pieces: list[str] = []
        pending: list[Any] = [part]
        while pending:
            if isinstance(node := pending.pop(), str):
                pieces.append(node)
            elif not self._has_more_to_tell(node):
                pieces.append(node.brief)
            else:
                self._told.add(node.brief)
                pending += reversed(self._opened(node))
        return "".join(pieces)

    def _has_more_to_tell(self, node: Node) -> bool:
        return "<" in node.brief and node.brief not in self._told and node not in self._rest

    def _opened(self, node: Node) -> list[Any]:
        """The node's own text, cut wherever another node is mentioned."""
        parts = sorted(node.parts, key=brief) if node.form in UNORDERED else node.parts
        texts = [_GAP if type(part) is Node else _atom(part) for part in parts]
        first, *others = _laid_out(node, texts).split(_GAP)
        opened: list[Any] = [first if node.settled else f"{node.brief} {first}"]
        for link, text in zip(nodes_among(parts), others, strict=True):
            opened += link, text
        return opened


def _is_looped(part: Part) -> bool:
    return type(part) is Node and not part.settled


def _abbreviate(nodes: Sequence[Node]) -> list[Node]:
    order = inside_out(nodes, lambda node: not node.brief)
    for node in order:
        if not node.settled:
            node.brief = _LOOPED
        elif node.kind in _BUFFERS and (content := _large_content(node)):
            node.brief = f"<{content}>"
        elif len(text := _spelt(node)) > _LONGEST_BRIEF:
            node.brief = f"<{node.kind.__name__} {_hash(text)}>"
        else:
            node.brief = text
    return order


def _large_content(node: Node) -> str | None:
    value = node.value
    if node.form is Form.ARRAY and value.size > _SMALL_ARRAY:
        content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return f"ndarray {value.dtype} {value.shape} {hashlib.sha256(content).hexdigest()[:32]}"
    if node.kind is not np.ndarray and len(value) > _LONGEST_BRIEF:
        return f"{node.kind.__name__} {hashlib.sha256(value).hexdigest()[:32]}"
    return None


def _number(roots: list[Node]) -> list[Node]:
    """Number looped nodes in the order they are met. A set has no order, so it leads nowhere."""
    numbered: list[Node] = []

    def meet(nodes: list[Node]) -> None:
        for node in nodes:
            if node.brief == _LOOPED:
                numbered.append(node)
                node.brief = f"<{node.kind.__name__} #{len(numbered)}>"

    meet(roots)
    for node in numbered:
        if node.form not in UNORDERED:
            meet(node.links)
    return numbered


def _tell_apart(nodes: list[Node]) -> None:
    """Name each by its values, then by its neighbours' too, until that tells no more apart."""
    own = [_spelt(node)[:_LONGEST_BRIEF] for node in nodes]
    distinct = 0
    for _ in range(_ROUNDS):
        hashes = [_hash(_spelt(node)) for node in nodes]
        for node, text, hashed in zip(nodes, own, hashes, strict=True):
            node.brief = f"<{text} {hashed}>"
        if distinct == (distinct := len(set(hashes))):
            break


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def _spelt(node: Node) -> str:
    """Its own text, with a brief for each node in it."""
    word: Callable[[Any], str] = brief if node.links else repr
    try:
        texts = list(map(word, node.parts))
    except ValueError:
        texts = list(map(brief, node.parts))
    return _laid_out(node, sorted(texts) if node.form in UNORDERED else texts)


def _laid_out(node: Node, texts: list[str]) -> str:
    form, kind = node.form, node.kind
    if kind is list:
        return f"[{', '.join(texts)}]"
    if form is Form.RECORD or (form is Form.TUPLE and kind is not tuple):
        named = map("{}={}".format, node.names or field_names(kind), texts)
        return f"{kind.__name__}({', '.join(named)})"
    if form in _BRACKETS:
        text = _BRACKETS[form].format(", ".join(texts) + "," * (kind is tuple and len(texts) == 1))
    elif form is Form.DICT:
        # Order is state: a system that walks the dict would show it.
        text = "{" + ", ".join(map("{}: {}".format, texts[::2], texts[1::2])) + "}"
    elif form in UNORDERED:
        text = "{" + ", ".join(texts) + "}" if texts else "set()"
    elif form is Form.REDUCED:
        return f"{kind.__name__}({', '.join(texts)})"
    else:
        return _leaf(node)
    if kind in (tuple, dict, set):
        return text
    detail = getattr(node.detail, "__name__", node.detail if form is not Form.DICT else None)
    return f"{kind.__name__}({text}{'' if detail is None else f', {detail}'})"


def _leaf(node: Node) -> str:
    value, name = node.value, node.kind.__name__
    if node.form is Form.ARRAY:
        return f"ndarray({value.tolist()}, {value.dtype}{'' if value.size else value.shape})"
    if node.form is Form.OPAQUE:
        return f"<{name}>"
    if isinstance(value, Enum):
        return f"{name}.{value.name or value.value}"
    if isinstance(value, np.generic):
        return repr(value.item())
    if node.detail or isinstance(value, (*NAMED, types.MethodType)):
        return f"<{node.detail or getattr(value, '__name__', name)}>"
    return repr(value)


def _atom(value: Any) -> str:
    try:
        return repr(value)
    except ValueError:  # Python refuses to write a huge int in decimal.
        return hex(value)
