"""Expressions that between them take every fast form, and the awkward values that they are given.

A group's expressions are compiled together, once for each pair of sorts that `a` and `b` are of.
"""

import collections
import enum
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ecs_game import component
from ecs_game.core.compiler import lanes
from tests.compiler.forms import Mood


class Tile(enum.IntEnum):
    VOID = 0
    WATER = 1
    LAVA = -3


class Way(enum.Flag):
    UP = 1
    DOWN = 2


class Odd(int):
    def __add__(self, other):
        return "odd"

    def __lt__(self, other):
        return True


class Loud(str):
    def __len__(self):
        return 0


class Stack(list):
    def append(self, item):
        self.insert(0, item)


class Pair(NamedTuple):
    left: float
    right: float = 2.0


@dataclass
class Bag:
    LIMIT = 3
    size: float = 0
    items: list = field(default_factory=list)

    def __getitem__(self, key):
        return (self.size,)[key]


@dataclass(frozen=True)
class Sealed:
    size: float


@dataclass(frozen=True)
class Arrow:
    size: float

    def __add__(self, other):
        return Arrow(self.size + other.size) if isinstance(other, Arrow) else NotImplemented

    def __mul__(self, factor):
        return Arrow(self.size * factor) if factor else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor):
        return Arrow(self.size / divisor)

    def __abs__(self):
        return abs(self.size)


@dataclass(frozen=True)
class Dart(Arrow):
    def __radd__(self, other):
        return "first"


@dataclass
class Tally:
    size: float

    def __iadd__(self, more):
        if more < 0:
            return NotImplemented
        self.size += more
        return self

    def __add__(self, more):
        return Tally(more) if more < -1 else NotImplemented

    def __radd__(self, other):
        return self.size


class Race(enum.Enum):
    ORC = 3, None
    ELF = 0.5, "bow"

    def __init__(self, speed, weapon):
        self.speed, self.weapon = speed, weapon


@component
class Even:
    value: int = 0

    def __post_init__(self):
        self.value *= 2


def _frozen(array):
    array.flags.writeable = False
    return array


SORTS = {
    "float": [0.0, -0.0, 0.5, -2.5, 3.0, 2.675, 1e-320, 2.0**63, 1e308, -math.inf, math.nan],
    "key": [0.0, -0.0, 0.5, 1.0, math.inf],  # A set orders nans by their addresses.
    "int": [0, 1, -1, 2, -3, 64, 2**53 + 1, 2**63 - 1, -(2**63)],
    "small": [0, 1, -1, 2, -4, 5],
    "bool": [False, True],
    "tile": list(Tile),
    "mood": list(Mood),
    "way": [Way(0), Way.UP, Way.UP | Way.DOWN],
    "text": ["", "ada", " Bo", "\N{SNOWMAN}"],
    "mixed": [1, 1.0, True, None],
    "odd": [Odd(1), np.float32(0.1), np.uint8(200), Tile.WATER, 2**70, None, "1"],
    "texts": ["a", None, Loud("a"), np.str_("a")],
    "list": [[2, 1, 2], [], [1.5, None], [math.nan, 0.0], Stack([1]), [2**70]],
    "dict": [{1: 2, 0: 5}, {}, {1.0: None, "a": 1}, collections.defaultdict(int)],
    "set": [{1, 2}, set(), {0.0, "a"}, frozenset({1})],
    "bag": [Bag(2.0), Bag(None, [1])],
    "array": [
        np.arange(3.0) / 10,
        -np.zeros(2),
        np.array([0.0, -0.0, math.nan]),
        np.zeros(0),
        np.arange(8.0)[::-2],
        _frozen(np.ones(2)),
    ],
    "grid": [
        np.arange(6, dtype="u1").reshape(2, 3),
        np.ones((3, 0), "u1"),
        np.eye(2, dtype="u1").T,
    ],
    "f8": [np.array([each]) for each in (0.0, -0.0, -2.5, 3.0, 1e308, math.inf, math.nan)],
    "f4": [np.array([each], "f4") for each in (0.0, 0.1, -3.0, 3e38, math.nan)],
    "i8": [np.array([each]) for each in (0, -1, 3, 2**53 + 1, 2**63 - 1, -(2**63))],
    "u1": [np.array([each], "u1") for each in (0, 3, 200)],
    "u8": [np.array([each], "u8") for each in (0, 3, 2**64 - 1)],
    "b1": [np.array([each]) for each in (False, True)],
}


class Group(NamedTuple):
    sorts: str
    expressions: str
    is_plain: bool = False
    """Whether each is in a helper without `@compiled`, where NumPy's numbers stay NumPy's."""


GROUPS = {
    "operators": Group(
        "float float; int int; int float; float bool; bool bool; tile int; mixed small; odd odd",
        """
        a + b; a - b; a * b; a / b; a // b; a % b; divmod(a, b); a < b; a >= b; a == b; a != b
        a & b; a | b; a ^ b; a >> b; a << b % 70; a ** (b % 70); a ** -1; a ** 2; 2 ** min(a, 99)
        -a; +a; abs(a); not a; bool(a); int(a); float(a); round(a); round(a, 2); round(a, b % 3)
        min(a, b); max(a, b, 0); (a, b) < (b, a); (a, 1) == (b, 1); a in (b, 2); a is None
        (0.0, -0.0)[a < b]; a or b; sum((a, b)); sum([a, b], 0.5); sum((), a); type(a); op.index(a)
        isinstance(a, int | str); a.bit_length(); a.is_integer(); ~(a + 0); f"{a}!{b:>4}"; str(a)
        (a if b else None) or 7; a in range(3); min(x for x in (a, b) if x)
        {a: 1, b: 2}; len({a, b})
        """,
    ),
    "classes": Group(
        "mixed small",
        """
        Arrow(a) + Arrow(b); Arrow(a) + b; b + Arrow(a); Arrow(a) * b; b * Arrow(a); Arrow(a) / b
        abs(Arrow(a)); -Arrow(a); Arrow(a) + Dart(b); Arrow(a) + Tally(b); op.imul(Arrow(a), b)
        op.iadd(x := Tally(a), b) is x, x; sum([Arrow(a), Arrow(b)], Arrow(0)); Race.ELF.weapon
        (Race.ORC if a else Race.ELF).speed * b; (Race.ORC if b else Race.ELF).weapon
        bisect.bisect([0, 1, 1, b], a); bisect.bisect_left((b, 1.0, 1, 2), a); bisect.bisect([], a)
        """,
    ),
    "math": Group(
        "float float; int int; bool tile",
        """
        math.sin(a); math.exp(a); math.log(a); math.log(a, b); math.sqrt(a); math.atan2(a, b)
        math.pow(a, b); math.fmod(a, b); math.fabs(a); math.copysign(a, b); math.radians(a)
        math.isnan(a); math.isinf(a); math.isclose(a, b); math.isclose(a, 1, abs_tol=b)
        math.hypot(a, b); math.dist((a, 1), [2, b]); math.dist((a, b, 1), (0, 0, 0)); math.floor(a)
        math.ceil(a); math.trunc(a); math.gcd(a, b); math.lcm(a, b); math.isqrt(a); math.frexp(a)
        math.modf(a); math.log1p(a); math.comb(a % 70, b % 70); math.pi * a
        """,
    ),
    "names": Group(
        "text text; texts texts; mood mood; way way; tile small",
        """
        a == b; a < b; a is b and a is None; bool(a); len(a); str(a); a.upper(); a.startswith("a")
        a[:2]; "a" in a; a in "adam"; a.value; a.name; a | b; a & b; a in b; ~a; Tile(b); Mood.CALM
        list(Mood); len(Way); [each for each in Tile if each == b]
        {a: 1}.get(b); a in {"ada", "a"}; sorted([a, b]); max(a, b); Bag.LIMIT; bool(Bag)
        """,
    ),
    "lists": Group(
        "float small; small small; mixed bool",
        """
        [a, 1][b]; [a] * b; b * [a, 2]; [a] + [b]; [1, a, 3][b:]; [1, a, 3][::b]; list(); [a][:]
        (x := [a]).append(b), x; (x := [a]).extend(x), x; op.iadd(x := [a], (b,)) is x, x
        (x := [a, 2]).pop(), x; (x := [a, 2]).pop(b), x; op.delitem(x := [a, 2], b), x
        (x := [1, a]).remove(b), x; (x := [1, 2]).insert(b, a), x; (x := [a]).clear(), x
        op.setitem(x := [1, 2], b, a), x; (x := [a, b, 3]).reverse(), x; [a, b].copy()
        (x := [a, 1, b, -0.0]).sort(reverse=b > 0), x; (x := [a, b, -2]).sort(key=abs), x
        heapq.heappush(x := [(2**53 + 1, 0)], (2.0**53, a)), heapq.heappush(x, (b, a)), x
        (x := [a, 1, 1]).sort(key=lambda n: x.count(n)), x; sorted([a, b, 0], key=lambda n: -n)
        [a, b] == [b, a]; TABLE == [a, b]; [a, b] != TABLE
        [a, b].index(1); [a, a].count(b); b in [a] + [1]
        heapq.heappush(x := [0 * a, a], a / 2), x; heapq.heappop(x := [b, 1, 2, 0]), x
        (x := [[a]] * 2)[0].append(b), x; (x := []).append([a]), x[0].append(b), x; bool([a][b:])
        (x := {}).setdefault(b, [a]).append(1), x; (x := {0: [1]}.get(b, [a])).append(2), x
        list(reversed([a, b])); list(enumerate([a], b)); list(zip([a] * b, (1, 2), strict=True))
        list(range(b, 3)); list(range(1, -9, b)); range(5)[b]; tuple(n for n in [a] * b); tuple()
        tuple([a, b]); (a, b, 1)[1:] + (2,); [(x, y) for x, y in [[a] * b]]; len([a] * b)
        [(x, y, z) for x, *y, z in [[a] * b]]; [(x, y) for x, y in [enumerate([a] * b)]]
        [n for n in itertools.product((a, 1), range(b))]; next(iter([a] * b))
        [n for n in itertools.combinations([a, 1, 2][b:], 2)]
        Pair(a).left; (x := Bag(a)).items.append(b), x; setattr(x := Bag(), "size", a), x[0]
        Even(b); bool(Bag(a)); op.delitem(x := [a, 1], slice(b, None, None)), x
        marks.assemble(Sealed, a)
        """,
    ),
    "tables": Group(
        "key key; small small; mixed small",
        """
        {a: 1, b: 2}; {a: 1}[b]; {a: 1}.get(b, 0.5); b in {a: 1}; dict(); len({a, b}); bool(set())
        (x := {a: 1}).setdefault(b, 2), x; (x := {a: 1}).pop(b), x; (x := {a: 1}).pop(b, 0), x
        op.delitem(x := {a: 1}, b), x; op.setitem(x := {a: 1}, b, 2.5), x; (x := {a: 1}).clear(), x
        list({a: 1, b: 2}.items()); sum({a: 1, b: 2}.values()); (x := {a}).add(b), len(x)
        (x := {a}).remove(b), len(x); (x := {a, b, 9}).discard(b), x; sorted({a, b}); sum({a, b})
        {a: 1}.copy(); dict(zip([a, b], (1, 2))); {a: 1} | {b: 2}; (x := {a: 1}).update({b: 2}), x
        (x := {a: 1}).update(x), x; sorted({a} | {b}); len({a} & {b}); sorted({a, a + 1} - {b})
        sorted({a} ^ {b}); {a, 8} | {b, 0}; {a} <= {b, a + 1}; {a} == {b}; {a}.isdisjoint({b})
        (x := {a}).update({b}), sorted(x); (x := {a}).update([b, b]), x; len({a, b}.copy())
        len({a: 1}.items()); b in {a: 1}.keys(); b in {1: a}.values(); b in {1, 2, 3}.copy()
        (x := {1, 2, 9}).add(a), x; op.isub(x := {a, b}, {a}) is x, len(x)
        len(op.isub(x := {a}, x))
        (x := {a: 1}), [op.setitem(x, b, 2) for _ in x]
        """,
    ),
    "containers": Group(
        "list small; dict small; set float; bag mixed",
        """
        a[b]; a[1]; b in a; len(a); bool(a); a.get(b); a.append(b); a.add(b); a.discard(b)
        a.clear()
        op.setitem(a, b, 0.5); op.delitem(a, b); a.pop(b); a.pop(b, 7); a.setdefault(b, []); a.pop()
        [n for n in a]; [n for n in a.items()]; tuple(a); dict(a); a[b:]; a.index(b); max(a); a.size
        setattr(a, "size", b); (x := [1]).extend(a), x; b in TABLE; b in FEW
        """,
    ),
    "arrays": Group(
        "array small; array float; grid small; grid int",
        """
        a[b]; a[1, b]; a[b:]; a[::b]; a[:, b]; a.shape; a.size; a.ndim; a.dtype; len(a); a.fill(b)
        op.setitem(a, 1, b); op.setitem(a, slice(1, None), b); op.setitem(a, 0, (b, 1, 2))
        op.setitem(a, slice(None), (b, 1, 2)); [n for n in a]; sum(a); b in a; max(a); a[0] / b
        a.sum(); a[b:].max(); np.min(a); a[0].sum(); a[:, 0].min(); np.tile(a, 5).sum()
        """,
    ),
    "NumPy's numbers": Group(
        "f8 f8; f4 f8; i8 i8; u1 u1; u8 u8; i8 u8; b1 b1",
        """
        a[0] + b[0]; a[0] * b[0]; a[0] - b[0]; a[0] / b[0]; a[0] // b[0]; a[0] % b[0]; a[0] < b[0]
        a[0] == b[0]; a[0] & b[0]; a[0] >> b[0]; a[0] + 100; 0.1 * a[0]; a[0] == 0.1; -a[0]; ~a[0]
        abs(a[0]); int(a[0]); float(a[0]); bool(a[0]); a[0].item(); math.sqrt(a[0]); np.sqrt(a[0])
        np.floor(a[0]); np.minimum(a[0], b[0]); np.float32(a[0]); np.uint8(a[0]); np.int64(a[0])
        np.uint64(2**63 + 5) ^ a[0]; min(a[0], b[0]); op.setitem(a, 0, b[0])
        np.abs(a[0]); np.sign(a[0]); np.clip(a[0], 0, b[0]); np.clip(a[0], -1, 2.5)
        np.maximum(a[0], 0)
        np.exp(a[0]); np.log(a[0]); np.sin(a[0]); np.tanh(a[0]); np.arctan2(a[0], b[0])
        """,
        is_plain=True,
    ),
    "lanes": Group(
        "key small",
        """
        lanes.nearest_in_window(points(a), [0, 1, 1, 2, 2, 3] + [], (0, 1), (0.5, a, b), 9.0)
        lanes.cell_at(lanes.Cells(0.0, -1.0, 0.5, 3, 4), a, b * 1.0)
        lanes.box_of([(a, 1.0, b)] + [])
        lanes.sort_into_cells(x := points(a), [7] * 3, [(a, 1.0, b)] * 2, TWO_CELLS), x
        lanes.nearest_in_runs(points(a), [0, 3, 9] + [], (0, 1, 1, 2), (0.5, a, b), 9.0, 99)
        lanes.gather_within(x := [7], points(a), (0, 9), (a, 1.0, b * 1.0), (4.0, 9.0)), x
        lanes.sort_few(x := [3, b, -2, 4]), x
        """,
    ),
    "draws": Group(
        "float float; small small",
        """
        world.rng.random(); world.rng.standard_normal(); world.rng.uniform(a, b)
        world.rng.normal(a, b); world.rng.exponential(a); world.rng.poisson(a)
        world.rng.binomial(9, a); world.rng.integers(a, b); world.rng.integers(a, endpoint=True)
        world.rng.shuffle(x := [a, b, a, b]), x; world.rng.choice(a); world.rng.choice([a, b])
        [*world.rng.normal(a, b, 2)]; [*world.rng.integers(a, b, size=3)]; [*world.rng.random(2)]
        [*world.rng.uniform(a, b, 2)]; world.rng.choice([1, 2, 3], p=[a, 0.25, 0.75 - a])
        [world.rng.choice([1, 2, 3], p=(0.2, 0, 0.8)) for _ in range(9)]
        world.rng.choice([a, 1]); world.rng.choice(["ada", "bo"]) == "bo"
        """,
    ),
    "the world": Group(
        "int float; mixed small; odd odd",
        """
        world.has(a, Spot); world.get(a, Spot).x; a in world; Weather in world; world[Weather].days
        len(world); world.ticks; world.dt; list(world); [e for e, _ in world.query(Mark)]
        len(world.rows(Spot)); world.count(Spot, without=[Mark]); world.single(Crown)
        world.children(a); world.mask(Spot); world.column(Spot.x); world.get(a, Beast).tags == ()
        setattr(world.get(a, Spot), "x", b); setattr(world.get(2, Beast), "age", b)
        world.added(Mark); world.removed(Spot)
        world.spawn(Spot(b)); world.despawn(a); world.despawning(a); world.add(a, Mark(b))
        world.add(a, Mark(), seconds=b); world.remove(a, Mark); world.send(Cry(a, b))
        world.get(a, Beast).tags == world.get(2, Beast).tags
        world.__setitem__(Weather, Weather(b)); world.__delitem__(Weather), Weather in world
        world.hz; semantics.is_float(b); world.read(Cry); world.propose(Blow(a, b)).force
        """,
    ),
}
TABLE, FEW = [1, 1], frozenset({1, 2.5})


TWO_CELLS = lanes.Cells(0.0, 0.0, 1.0, 2, 1)


def points(x):
    """Nine, and the padding that the searches need."""
    places = [n % 3 + 0.0 for n in range(24)]
    return [x if n == 4 else places[n] for n in range(24)], places, list(range(24))
