"""A function's variables, through branches and loops. Each holds a value of any kind in turn."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ecs_game.core.compiler.kinds import (
    UNSET,
    Carried,
    Conflict,
    Kind,
    Maybe,
    Value,
    Walk,
    common,
    known,
    widened,
)
from ecs_game.core.compiler.lowering.assembly import Block
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, UnsupportedError

_TURNS_BETWEEN_POLLS = 1024
_FLEETING = Conflict("is made anew in each turn of the loop, and cannot be kept beyond that turn")


class Edge(NamedTuple):
    """A way out of a block, and the variables at that moment."""

    block: Block
    values: dict[str, Value]


Ways: TypeAlias = tuple[list[Edge], list[Edge]]


@dataclass
class Loop:
    breaks: list[Edge] = field(default_factory=list)
    continues: list[Edge] = field(default_factory=list)


def assigned_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.MatchAs) and node.name:
            yield node.name


class Variables:
    def __init__(self, b: Builder) -> None:
        self.b = b
        self.values: dict[str, Value] = {}
        self.loops: list[Loop] = []

    def __getitem__(self, name: str) -> Value:
        b, value = self.b, self.values.get(name, Value(UNSET))
        kind = value.kind
        if isinstance(kind, Carried):
            for key in kind.loops:
                b.lessons.learn(key, b.lessons.kinds.get(key, UNSET))
            raise DeadEndError
        if isinstance(kind, Conflict):
            raise UnsupportedError(f"{name} {kind.cause}")
        if kind == UNSET:
            b.fail(_unbound, known(name))
        if isinstance(kind, Maybe) and kind.absent == UNSET:
            return b.present(value, _unbound, known(name))
        return value

    def __setitem__(self, name: str, value: Value) -> None:
        if isinstance(value.kind, Walk) and not value.kind.count:
            raise UnsupportedError(
                "an iterator cannot be kept; loop over it where it is made, or make it a list"
            )
        self.values[name] = value

    def here(self) -> Edge:
        return Edge(self.b.block, dict(self.values))

    def fork(self, test: str) -> Ways:
        """The ways on if the test holds, and if it does not."""
        if test in ("true", "false"):
            return ([self.here()], []) if test == "true" else ([], [self.here()])
        yes, no = self.b.fork(test)
        return [Edge(yes, dict(self.values))], [Edge(no, dict(self.values))]

    def join(self, edges: list[Edge]) -> None:
        """Go on from wherever these ways lead."""
        b = self.b
        if not edges:
            raise DeadEndError
        if len(edges) == 1:
            b.block, self.values = edges[0].block, dict(edges[0].values)
            return
        meeting, self.values = b.new_block(), {}
        for name in dict.fromkeys(name for edge in edges for name in edge.values):
            ways = [(edge.block, edge.values.get(name, Value(UNSET))) for edge in edges]
            self.values[name] = b.merge(ways, meeting)
        for b.block, _ in edges:
            b.jump(meeting)
        b.block = meeting

    def follow(self, edges: list[Edge], action: Callable[[], object]) -> list[Edge]:
        """Do something on these ways, and return the way on from it, if there is one."""
        try:
            self.join(edges)
            action()
        except DeadEndError:
            return []
        return [self.here()]

    def loop(
        self, changed: Iterable[str], turn: Callable[[str, str, Loop], str], polls: bool = True
    ) -> None:
        """Repeat `turn(position, turns so far, loop)`, which returns the position that it took.

        It leaves the ways round in `loop.continues`. The caller joins the ways out.
        """
        b, before, head, site = self.b, self.b.block, self.b.new_block(), self.b.site
        keys = {name: (*site, "loop", name) for name in changed}
        entering: dict[str, Value] = {}
        for name, key in keys.items():
            value, learnt = self.values.get(name, Value(UNSET)), b.lessons.kinds.get(key)
            if value.kind == UNSET and not learnt:
                self.values[name] = Value(Carried(frozenset([key])))
                continue
            if isinstance(value.kind, Carried) and not learnt:
                self.values[name] = Value(Carried(value.kind.loops | {key}))
                continue
            kind = widened(common(value.kind, learnt or value.kind))
            entering[name] = b.convert(value, kind)
            self.values[name] = Value(kind, tuple(b.name() for _ in kind.parts))
        at_head, position, turns = dict(self.values), b.name(), b.name()
        b.jump(head)
        b.block, loop = head, Loop()
        b.program.has_loop = True
        self.loops.append(loop)
        b.loops += 1
        try:
            taken = turn(position, turns, loop)
        finally:
            b.loops -= 1
            self.loops.pop()
        rounds: list[tuple[Block, dict[str, Value], str, str]] = [(before, entering, "0", "0")]
        if loop.continues:
            self.join(loop.continues)
            if polls and not b.is_self_contained:
                self._poll(turns)
            leaving = {name: self._carry(keys[name], at_head[name], name) for name in entering}
            following = b.op(f"add i64 {taken}, 1"), b.op(f"add i64 {turns}, 1")
            rounds.append((b.block, leaving, *following))
            b.jump(head)
        b.phi(head, "i64", [(block, at) for block, _, at, _ in rounds], position)
        b.phi(head, "i64", [(block, count) for block, _, _, count in rounds], turns)
        for name in entering:
            for index, part in enumerate(at_head[name].kind.parts):
                ways = [(block, values[name].parts[index]) for block, values, _, _ in rounds]
                b.phi(head, part, ways, at_head[name].parts[index])

    def _carry(self, key: object, at_head: Value, name: str) -> Value:
        """A variable's value for the next turn, as the kind that the loop started with."""
        b, value = self.b, self.values.get(name, Value(UNSET))
        if isinstance(value.kind, Carried) and not isinstance(at_head.kind, Carried):
            # An inner loop may have set it, and must say to what.
            for inner in value.kind.loops:
                b.lessons.learn(inner, b.lessons.kinds.get(inner, UNSET))
            return at_head
        kind: Kind = common(at_head.kind, value.kind)
        if isinstance(kind, Carried):
            return at_head
        if value != at_head and not b.keep(value.kind):
            kind = _FLEETING
        if kind == at_head.kind or isinstance(at_head.kind, Conflict):
            return b.convert(value, at_head.kind)
        b.lessons.learn(key, kind)
        return at_head

    def _poll(self, turns: str) -> None:
        """Let Ctrl-C through now and then."""
        b, last = self.b, _TURNS_BETWEEN_POLLS - 1

        def poll() -> None:
            traits = "memory(inaccessiblemem: readwrite)"
            b.go_on_if(b.op(f"icmp eq i32 {b.call('i32', 'PyErr_CheckSignals', traits=traits)}, 0"))

        b.when(b.op(f"icmp eq i64 {b.op(f'and i64 {turns}, {last}')}, {last}"), poll)

    def each(
        self,
        walk: Walk,
        changed: Iterable[str],
        body: Callable[[Value], object],
        polls: bool = True,
    ) -> Ways:
        """Loop over a walk. Returns the ways out at its end, and those by `break`."""
        ended: list[Edge] = []
        broken: list[Edge] = []

        def turn(position: str, turns: str, loop: Loop) -> str:
            more, at = walk.seek(position)
            inside, outside = self.fork(more)
            ended.extend(outside)
            rounds = self.follow(inside, lambda: body(walk.item(at, turns)))
            loop.continues += rounds
            broken.extend(loop.breaks)
            return at

        self.loop(changed, turn, polls)
        return ended, broken


def _unbound(name: str) -> None:
    raise UnboundLocalError(
        f"cannot access local variable {name!r} where it is not associated with a value"
    )
