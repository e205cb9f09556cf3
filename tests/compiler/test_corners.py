"""Corners of the language, where the way that the compiler works could show."""

import itertools
import textwrap

import pytest

from ecs_game import compiled
from tests.compiler.forms import meadow
from tests.compiler.props import Notes
from tests.compiler.writing import HEAD, module_of

BEFORE = """
import collections, heapq, itertools
from tests.compiler.props import *
SHARED, LEVEL = [1, 2], 1
def raise_level():
    global LEVEL
    LEVEL += 1
def gather(item, into=[]):
    into.append(item)
    return len(into)
def same(value): return value
def both(one, other):
    one.append(0)
    return other
def fresh(n): return [n]
def adder(n): return lambda each: each + n
@dataclass(frozen=True)
class Sealed:
    items: list
@dataclass
class Link:
    value: int
    after: object = None
"""
CORNERS = """
made = [fresh(i) for i in range(n)]
made[0].append(5)
return made
--
old = new = [0]
for i in range(n):
    old, new = new, [new[0] + old[0] + i]
return old, new
--
x = [1]
for i in range(n):
    x = [*x, x[-1] + i] + x[:1]
return x
--
x = {0: 0}
for i in range(n):
    x = {k + 1: v + len(x) for k, v in x.items()} | x
return x
--
return both(x := [n], x), same([n]) is same([n]), both([n], [n])
--
x = max([n, 1], [n, 2])
x.append(3)
return x
--
pair = ([n], [n])
pair[0].append(1)
sealed = Sealed(pair[1])
sealed.items.append(2)
return pair, sealed
--
head = None
for i in range(n):
    head = Link(i, head)
total = 0
while head:
    total, head = total * 10 + head.value, head.after
return total
--
x = [n]
x.append(x)
return len(x), x[1] is x
--
x = list(range(n))
for each in x:
    if each < 9:
        x.append(each + 4)
    if each == 2:
        del x[0]
return x
--
x = list(range(n + 3))
return [x.pop() + each for each in reversed(x)]
--
x = {i: i for i in range(n)}
for key in x:
    x.pop(key)
--
it = iter(range(n * 2))
return [(a, b) for a, b in zip(it, it)], next(it, None)
--
it = iter([1, 2, n, 4])
first = next(it)
for each in it:
    if each == 2:
        break
return first, list(it)
--
late = [lambda: i for i in range(n)]
step = 1
add = lambda each: each + step
step = n
return [f() for f in late], add(1), adder(n)(2)
--
later = []
for i in range(n):
    def get(): return i
    later.append(get)
return [f() for f in later]
--
x = [1, 2]
lazy = (each * n for each in x)
n += 1
x.append(3)
x = [9]
return sum(lazy)
--
total = 0
for i in range(n):
    total += LEVEL
    raise_level()
return total, gather(1), gather(2)
--
x = [0, 1, 2]
i = 0
i, x[i] = 2, 7
x[x[1]], x[1] = x[1] - 1, n
return x
--
x = [n]
x[0] += x.pop() + x.append(4).__sizeof__() * 0
return x
--
if n > 2:
    found = n
return found
--
for i in range(n):
    pass
else:
    i = -i
return i
--
out = []
for i in range(n):
    try:
        try:
            out.append(1 // (i - 1))
            continue
        except KeyError:
            out.append("no")
        finally:
            out.append("f")
    except ZeroDivisionError as error:
        out.append(str(error))
return out
--
x = [1]
try:
    x.append(2)
    y = x
    x = [x[n]]
except IndexError:
    y.append(n)
return x, y
--
notes = world[Notes]
x = [n]
notes.last = x
x.append(1)
notes.kept.append(x)
x.append(2)
return notes.last, notes.kept[-1] is notes.last
--
notes = world[Notes]
notes.level = n
return vars(notes)["level"], notes.__dict__["level"], repr(notes)[:15]
--
notes = world[Notes]
own = notes.__dict__
notes.level = n
own["level"] += 1
return notes.level
--
notes = world[Notes]
boxes = [notes.inner, notes.mirror]
notes.inner.weight = n
for box in boxes:
    box.weight += 1
return notes.inner.weight
--
notes = world[Notes]
before = notes.inner
notes.inner = Box(n)
before.weight = 8
notes.inner.weight += 1
return before, notes.inner
--
notes = world[Notes]
stock = notes.stock
before = stock["ada"]
stock.pop("ada")
found = "ada" in notes.stock
stock["ada"] = before + n
return found, notes.stock["ada"]
--
SHARED.append(n)
SHARED[0] += 1
return SHARED[0], len(SHARED), SHARED[-1], SHARED.pop(), sum(SHARED)
--
heights = world[Weather].heights
row = heights[0]
row[1] = n
heights[0], heights[1] = heights[1], heights[0]
return float(row[1]), heights.tolist()
--
x = world.column(Spot.x)
for entity, spot in world.query(Spot):
    spot.x += n
    x[0:12] = spot.x / 2
return world.get(2, Spot).x
--
spots = [spot for _, spot in world.query(Spot)]
spots[0].x = n
return spots[0] is world.get(2, Spot), spots[0] == spots[1], spots[0] in spots[1:], spots[:2]
--
new = Spot(n)
first = world.spawn(new)
new.x += 1
world.send(cry := Cry(first))
return new, world.spawn(new) - first, cry == Cry(first)
--
x = {True: "a"}
x[1] = "b"
x[1.0] = "c"
return x, {n, float(n)}, sum([True, True]), max(True, 1), n and True
--
x = set()
for i in range(n * 5):
    x.add(i * 37 % 64)
return list(x), x.pop(), min(x, key=lambda each: each % 2)
--
x = {0, 8, 16, 24}
x.discard(0)
x.add(n * 8 + 32)
try:
    n = 1 // n
except ZeroDivisionError:
    return list(x)
--
x = {n + 8, 16, 0, 24}
x.discard(16)
raise ValueError(x | {1})
--
x = y = n
try:
    if n > 1:
        x += 1
    else:
        x, y = opaque(same)(n), opaque(same)(0.5)
except KeyError:
    pass
return x, y
--
x = [(n, "b"), (n, None), (0, "a")]
return sorted(x[::2]), sorted(x)
--
counts = collections.Counter("banana")
groups = collections.defaultdict(list)
queue = collections.deque([n])
groups[counts["z"]].append(queue.popleft())
return counts["a"], groups
--
match (n, [n]):
    case (1, [x]) | (x, []):
        return x
    case (x, y) if y.pop() > 2:
        return y
return x, y
--
total = 0
for a in (1, 2.5, None, "s"):
    for b in range(n):
        if a is None:
            break
        total += b
    else:
        continue
    total *= 2
return total, a
--
x = [0.5] * n
y = x
y *= 2
y += (1,)
z = x + []
z.clear()
return x, y is x
--
def count(k):
    return k and count(k - 1) + n
def outer(k):
    def inner(j): return j + k + n
    return inner(1) + max(range(3), key=inner)
return count(3), outer(2)
--
x = [3, 1, n]
x.sort(key=lambda each: 1 / (each - 1))
return x
--
return "%d" % n, "a" * n + "b", "abc"[n % 3], "a,b".split(",")[n % 2], int("1" * (n + 1))
"""


@pytest.mark.parametrize("body", CORNERS.strip().split("\n--\n"), ids=itertools.count())
def test_it_means_what_it_does_in_python(tmp_path, monkeypatch, body):
    def results(name, decorator):
        text = f"{HEAD}{BEFORE}def corner(world, n):\n{textwrap.indent(body, '    ')}\n"
        corner, found = decorator(module_of(tmp_path / f"{name}.py", text).corner), []

        def system(world):
            try:
                found.append(repr(corner(world, (3, 1, 0, 2, 4)[world.ticks])))
            except Exception as error:
                found.append(repr(error))

        (world := meadow())[Notes] = Notes()
        world.add_system(system)
        world.tick(5)
        return found, world.digest()

    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    assert results("fast", compiled) == results("plain", lambda function: function), body
