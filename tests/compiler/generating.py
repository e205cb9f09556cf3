"""Random programs: a few systems, a helper and an interceptor, and a plan for running them.

Each program draws on only some of the themes, so that rare mixes come up and many need no Python.
"""

import random
from typing import NamedTuple

HEADER = """\
import heapq, math
from ecs_game import ChildOf
from ecs_game.grids import Grid
from tests.compiler.forms import Beast, Crown, Cry, Mark, Mood, Spot, Weather
from tests.compiler.props import *
LIMIT, TABLE, PRICES = 2.5, [[1, 2], [3, 4], [5, 6]], {"ada": 1.5, "bo": 2.0}
@compiled
def blend(world, beast, share):
    if share > LIMIT:
        return beast.age
    return beast.energy * share + world.dt
"""


class Theme(NamedTuple):
    """{f} is any number, {i} a whole one, {b} a test, {e} an entity, {m} a mood, {t} text,
    {l} a list of numbers, and {p} a pair of them. The first word of an expression is its sort."""

    expressions: str = ""
    statements: str = ""
    blocks: str = ""
    """A `...` ends one clause of a compound statement."""
    start: str = ""
    end: str = ""
    risky: str = ""


CORE = Theme(
    """
    f spot.x; spot.y; beast.energy; total; 0.0; -0.0; -1.5; LIMIT; weather.rain; {i}
    f ({f} + {f}); ({f} - {f}); ({f} * {f}); ({f} / (abs({f}) + 1)); (-{f}); min({f}, {f})
    f ({f} if {b} else {f}); ({f} or {f}); max({f}, {i})
    i beast.age; entity; count; 3; -2; world.ticks; ({i} + {i}); ({i} - {i}); ({i} * {i} % 1000)
    b beast.awake; beast.is_old; ({f} < {f}); ({f} >= {i}); ({i} == {i}); (not {b})
    b ({b} and {b}); ({b} or {b})
    e entity
    m beast.mood; Mood.ANGRY
    t beast.name; 'bo'
    l [{f}, {f}]; [0.5, total]
    p ({f}, {f}); (spot.x, count)
    """,
    """
    spot.x = {f} % 100; spot.y += {f} % 9; total += {f} % 50; count = {i} % 99
    beast.energy = abs({f}) % 20; beast.age = {i} % 7; beast.awake = {b}; weather.rain = {f} % 30
    spot.x, spot.y = {p}; if {b}: continue; if {b} and {b}: break; if {b} and {b} and {b}: return
    """,
    "if {b}:; if {b}: ... else:; for count in range({i} % 3):",
    "weather, total, count = world[Weather], 0, 1",
    "weather.rain += total + count",
    "beast.energy -= {f}; total += 1 / {i}",
)
THEMES = {
    "numbers": Theme(
        """
        f ({f} % (abs({f}) + 0.5)); ({f} // 1.5); ({f} ** 2); (abs({f}) ** 0.5); math.sin({f})
        f math.sqrt(abs({f})); math.hypot({f}, {f}); math.atan2({f}, {f}); round({f}, 1)
        f float({i}); blend(world, beast, {f}); (0.5, 2, -3)[{i} % 3]; math.dist({p}, {p})
        f PRICES.get({t}, 0); math.copysign(1, {f})
        i ({i} // ({i} or 2)); ({i} % ({i} or 3)); ({i} >> 1); ({i} ^ {i}); int({f} % 50); abs({i})
        i math.floor({f} % 9); round({f} % 7); ({b} + 0); TABLE[{i} % 3][{b}]; math.gcd({i}, {i})
        b ({i} < {f} <= {f}); bool({f}); ({i} in (1, 2, 5)); ({p} < {p}); math.isclose({f}, {f})
        p divmod({f}, 4); max({p}, {p})
        """,
        "beast.feed({i} % 4)",
        "for total in (1, 2.5, -1):; match {i} % 3:\\n    case 0 | 1 if {b}: ...     case count:",
        risky="total += {f} // {f}; total += math.log({f})",
    ),
    "names": Theme(
        """
        i len({t}); {m}.value
        b (beast.friend is None); ('red' in beast.tags); ({m} is {m}); ({t} != {t}); ({t} < {t})
        e (beast.friend or entity)
        m (Mood.CALM if {b} else {m}); Mood((1, 5, 9)[{i} % 3])
        t weather.season; ({t} or 'nameless'); {m}.name; {t}.upper()
        """,
        """
        beast.mood = {m}; beast.name = {t}; beast.friend = {e} if {b} else None
        weather.season = {t}; beast.tags = ({t}, 'red')
        """,
        "for word in beast.tags:",
        risky="count += beast.friend",
    ),
    "chance": Theme(
        """
        f world.rng.random(); world.rng.normal({f}); world.rng.uniform(-1, 3)
        f world.rng.exponential(); float(world.rng.choice([0.5, 2.5]))
        i int(world.rng.integers(1, 9)); world.rng.poisson(2.0); world.rng.binomial(9, 0.3)
        """,
        "cards = {l}\\nworld.rng.shuffle(cards)\\ntotal += sum(cards[:1]) % 9",
        "while world.rng.random() < 0.4:; for _, mark in world.query(Mark, shuffle=True):",
    ),
    "changes": Theme(
        """
        i len(world); world.count(Mark); len(world.rows(Spot, without=[Mark]))
        b world.has({e}, Mark); ({e} in world); world.despawning({e}); world.has({e}, Crown)
        """,
        """
        if len(world) < 40: world.spawn(Spot({f}), Beast(mood={m}, name={t}))
        if len(world) < 40: world.add(world.spawn(Mark({i})), Spot())
        world.add({e}, Mark({i})); world.add({e}, Crown()); if {b} and {b}: world.despawn({e})
        if world.has(entity, Crown): world.remove(entity, Crown)
        if world.has(other := 1 + {i} % 20, Spot): world.get(other, Spot).y = {f} % 70
        if (other := 1 + {i} % 20) in world: world.add(other, Beast(age={i} % 5))
        """,
        "for _, mark in world.query(Mark, without=[Crown]):",
        risky="world.get({e}, Mark).level += 1; world.remove({e}, Mark); world.despawn({i})",
    ),
    "family": Theme(
        """
        i len(world.children({e})); sum(world.children(entity)); len(world.added(Mark))
        i sum(world.removed(Beast)); sum(world.added(ChildOf)[:2]); sum(world.removed(Crown)[-2:])
        """,
        """
        if len(world) < 40: world.spawn(Spot({f}), ChildOf({e}))
        if len(world) < 40: world.spawn(Mark(), ChildOf(world.spawn(Beast(), Spot())))
        world.add({e}, Mark({i}), seconds={i} % 4 / 60); world.add({e}, Crown(), seconds=0.03)
        if {b}: world.despawn(entity); world.add(entity, Mark(2))
        if world.has(entity, ChildOf): world.remove(entity, ChildOf)
        if entity > 2 and 2 in world: world.add(entity, ChildOf(2))
        if (other := entity - 1 - {i} % 3) in world: world.add(entity, ChildOf(other))
        if entity > 3 and 3 in world: world.add(entity, ChildOf(3), seconds=0.03)
        if len(world) < 40: world.add(world.spawn(Spot(), Beast()), Mark({i}), seconds=0.02)
        if world.has(entity, Mark) and {b}: world.remove(entity, Mark)
        """,
        "for count in world.children(entity):; for count in world.removed(Mark):",
        risky="world.add(entity, ChildOf({i} % 14))",
    ),
    "events": Theme(
        """
        f sum(cry.loudness for cry in cries); max([cry.loudness for cry in cries], default=0)
        i len(cries); len(world.read(Cry)); next((cry.source for cry in cries if {b}), -1)
        t (cries[-1].word if cries else '')
        """,
        """
        if count % 2: world.send(Cry({e}, {f} % 9, {t}))
        if {b}: world.send(Cry(entity, target=beast.friend)); world.send(Echo({i} % 50, {m}))
        for echo in world.read(Echo): total += echo.times * echo.mood.value
        """,
        "for cry in cries[:2]:",
        "cries = world.read(Cry)",
        "weather.days += len(cries)",
    ),
    "proposals": Theme(
        """
        f world.propose(Blow({e}, abs({f}) % 9)).force
        b (world.propose(Blow(entity, 1.0)).refusal == '')
        """,
        "blow = world.propose(Blow(entity, {f} % 5))\\nif not blow.refusal: total += blow.force",
    ),
    "grid": Theme(
        """
        i len(grid.at({i} % 5, {i} % 4)); len(grid.neighbours(entity % 5, 1))
        i sum(grid.neighbours({i} % 5, {i} % 4, 2))
        b ({e} in grid); grid.is_empty({i} % 5, 2); grid.inside({i}, {i})
        p (grid.cell_of(entity) if entity in grid else (0, 0)); grid.random_cell(world.rng)
        """,
        "grid.move({e}, {i} % 5, {i} % 4); if entity in grid and {b}: grid.remove(entity)",
        "for count, _ in grid.neighbourhood({i} % 5, 0)[:2]:",
        "grid = world[Grid]",
    ),
    "arrays": Theme(
        """
        f weather.height_at({i}, {i}); float(weather.heights[{i} % 3][-1]); float(row[{i} % 4])
        i int(weather.counts[{i} % 5]); len(row[{i} % 3 :])
        """,
        """
        weather.counts[{i} % 5] += {i} % 100; row[{i} % 4] = {f} % 60; row[1:3] = {f} % 7
        row = weather.heights[{i} % 3]; weather.heights[:, {i} % 4] = {i} % 9
        weather.heights[{i} % 3, :2] = {p}; if {b}: weather.counts.fill(0)
        """,
        start="row = weather.heights[0]",
        risky="weather.counts[{i}] = 1",
    ),
    "lists": Theme(
        """
        f items[{i} % len(items)]; alias[-1]; sum({l}); max({l}, default=0); nested[{b}][0]
        f min({l}, key=lambda each: abs(each - {f}), default=1)
        i len({l}); {l}.count({i})
        b ({f} in {l}); ({l} == {l}); any(each > {f} for each in {l}); all({l})
        l items; alias; nested[{b}]; ({l} + {l})[:6]; {l}[::-1]; {l}[{i} % 3 :]; sorted({l})
        l [each + {f} for each in {l} if {b}]; ([{f}] * ({i} % 3)); list({l}); {l}.copy()
        l sorted({l}, key=lambda each: each % 2, reverse={b}); [a * b for a, b in zip({l}, {l})]
        l [*{l}[:3], {f}]
        """,
        """
        if len(items) < 9: items.append({f} % 40); if len(alias) > 1: total += alias.pop() % 9
        items[{i} % len(items)] = {f} % 40; alias = {l} + [1]; alias = items; items.reverse()
        items, alias = alias, items; items.sort(); nested[{b}] = items; items = [{f} % 9, 2.0]
        if len(alias) < 9: alias.extend({l}[:2]); if len(alias) < 9: alias.insert({i}, 1.5)
        if len(items) < 9: heapq.heappush(items, {f} % 9); first, *alias = {l}[:4] + [1, 2]
        if len(items) > 1: del items[{i} % len(items)]; items.sort(key=lambda each: -each % 3)
        """,
        "for count, each in enumerate({l}[:3]):; for each in reversed(items[:2]):",
        "items = [1.0, 2.0]\\nalias, nested = items, [[0.5], [1.5]]",
        "world[Notes].last = sum(n * x for n, x in enumerate(items + alias + nested[0]))",
        "total += items[{i}]; items.remove({f})",
    ),
    "tables": Theme(
        """
        f table.get({i} % 6, 0); table.setdefault({i} % 6, 1.5); table.pop({i} % 6, -1)
        f sum(table.values()); by_cell.get(({i} % 2, {t}), 0)
        i len(table); len(seen); max(table, default=0); min(seen, default=0); len(seen & {{1, 2}})
        i max(table, key=table.get, default=0); len({{{i}, {i}}} | seen); len(seen - {{{i}}})
        b ({i} % 6 in table); ({i} % 9 in seen); bool(seen)
        l [k * v for k, v in table.items()]; sorted(seen); list(table)
        """,
        """
        table[{i} % 6] = {f} % 30; seen.add({i} % 9); seen.discard({i} % 9); if {b}: table.clear()
        by_cell[{i} % 2, {t}] = {i} % 9; table = {{k: v + 1 for k, v in table.items() if {b}}}
        table = {{{i} % 6: 1.0, 2: {f} % 5}}; if {b}: seen = set(); table = table.copy()
        table.update({{{i} % 6: 2.5}}); seen |= {{{i} % 9}}; seen.update([1, {i} % 9])
        groups.setdefault({m}, []).append(entity)
        """,
        "for count in list(table)[:2]:",
        "table, seen, by_cell, groups = {{}}, set(), {{}}, {{}}",
        """
        for k, v in table.items(): weather.rain = weather.rain / 2 + k * v
        for k, members in groups.items(): weather.days += k.value * sum(members)
        """,
        "total += table[{i}]; for k in table: table[k + 1] = 0.5",
    ),
    "records": Theme(
        """
        f box.weight; twin.weight; box.grow({f} % 5); Step({f}, {i}).length; step.dx; sum(box.parts)
        b (box is twin); (step == Step({f}, 1))
        p step; Step({f}, 2.0)
        """,
        """
        box.weight = {f} % 30; twin = box; box = Box({f} % 9); box, twin = twin, box
        step = Step(*{p}); twin.weight += 1; if len(box.parts) < 5: box.parts.append({i} % 9)
        if {b}: boxes.append(box); for each in boxes[-2:]: each.weight -= 0.5
        """,
        start="box, twin, step, boxes = Box(), Box(2.0), Step(0.0, 1.0), []",
        end="weather.rain += box.weight - twin.weight + sum(each.weight for each in boxes)",
    ),
    "closures": Theme(
        """
        f near({f}); (lambda each: each + total)({f}); apply(near, {f}); next(stream, 0)
        f sum(near(each) for each in range({i} % 3)); (total := total / 2); sum(halves({f}))
        i (count := count + 1); next((n for n in range(5) if n > {i}), count)
        p tuple(each + 1 for each in {p})
        """,
        """
        near = lambda each: each * count % 7; stream = (n + count for n in range({i} % 4))
        def near(each, by=2):\\n    return min(each, total) + by
        """,
        start="near = lambda each: abs(each - total)\\nstream = iter(range(5))",
    ),
    "resources": Theme(
        """
        f notes.level; again.level; world[Notes].level; notes.bump({f} % 3); notes.stock.get({t}, 0)
        f notes.stock['ada']; notes.inner.weight; notes.mirror.weight; notes.history[-1]
        i len(notes.history); weather.days
        """,
        """
        notes.level = {f} % 40; again.level += 1; notes.stock[{t}] = {i} % 9; weather.days = {i} % 9
        notes.history.append({f} % 9); notes.inner.weight += 0.5; notes.mirror.weight = {f} % 9
        notes.history[0] = {i} % 9; notes.last = {b}; notes.last = {p}; notes.last = {m}
        """,
        start="notes = again = world[Notes]",
    ),
    "escapes": Theme(
        "f meddle(world, {i}); total_of({l}); len(str({p})); retype(world, {i})\ni len(f'{{{f}}}')",
        """
        world[Notes].last = {l}; world[Notes].kept.append({l}); spoil({l}); meddle(world, {i})
        world[Notes].kept[-1].append(1.0); retype(world, {i}); poke(spot, beast)
        world[Notes].kept[:-3] = []; world[Notes].inner = Box({f} % 9)
        """,
    ),
    "handlers": Theme(
        "f risky({i} % 9, 0)",
        """
        try: total += 1 / ({i} % 3)\\nexcept ZeroDivisionError: count += 1
        try: beast.energy -= {f} % 9\\nexcept ValueError as error: count += len(str(error))
        try: total += risky({i} % 3, 2)\\nexcept KeyError: continue\\nelse: count += 2
        """,
        """
        try: ... except (ArithmeticError, LookupError, ValueError):; try: ... finally:
        with Noted(world) as count:
        """,
        risky="raise ValueError({f}); assert {b}, {t}",
    ),
}
# Loops whose turns seldom meet, which passes copy for vectors and threads, or without range checks.
ROWS = Theme(
    CORE.expressions.replace("beast.is_old", "beast.is_old; (spot.x > 40)"),
    """
    spot.x = {f} / 3; spot.y += min({f}, 5); total += {f} / 9; count = {i} % 9; beast.awake = {b}
    beast.energy = abs({f}); beast.age = {i} % 8; if {b}: continue; spot.x, spot.y = {p}
    for n in range({i} % 5): total += n * {f} / 50; for n in range(3): spot.y += n / (spot.x or 1)
    if entity == 150 + {i}: world.send(Cry(entity, {f})); if entity == 290 and {b}: break
    if entity % 97 == 0: total += world.get(2, Spot).y; total += line[entity % 40]
    """,
    "if {b}:; if {b}: ... else:; for count in range(2):",
    "weather, line = world[Weather], world[Notes].line",
    "for i in range(1, 38 + world.ticks // 6): line[i] = (line[i - 1] + line[i + 1] + i) / 3",
    "total += 1 / (entity - 200); beast.energy -= entity // 250 * 99",
)
INTERCEPTOR = Theme(
    statements="blow.force = abs({f}) % 9; if {b}: blow.refusal = {t}; blow.force += 1",
)
CONDITIONS = """
    world.ticks % 2; world.ticks % 3 != 1; world.rng.random() < 0.7; world.count(Mark) > 3
    world.read(Cry); len(world.added(Mark)) < 2; None if world.ticks == 2 else world[Weather].season
    world.spawn(Mark()) % 3 > 0; world.ticks < 4 or 1 / (world.ticks - 6)
"""


def _entries(text):
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [each.replace("\\n", "\n") for line in lines for each in line.split("; ")]


class _Writer:
    def __init__(self, rng, themes):
        self._rng, self._themes = rng, themes
        self._expressions = {}
        for theme in themes:
            for line in filter(None, map(str.strip, theme.expressions.splitlines())):
                self._expressions.setdefault(line[0], []).extend(_entries(line[2:]))
        self._risk = rng.choice([0, 0, 0.05])

    def _all(self, part):
        return [each for theme in self._themes for each in _entries(getattr(theme, part))]

    def _filled(self, template, depth):
        writer = self

        class Holes(dict):
            def __missing__(self, sort):
                choices = [e for e in writer._expressions[sort] if depth or "{" not in e]
                return writer._filled(writer._rng.choice(choices), max(depth - 1, 0))

        return template.format_map(Holes())

    def _lines(self, templates, indent, depth=2):
        filled = (self._filled(each, depth) for each in templates)
        return ["    " * indent + line for each in filled for line in each.splitlines()]

    def _block(self, indent):
        rng, lines = self._rng, []
        for _ in range(rng.randint(2, 4) if indent == 2 else rng.randint(1, 2)):
            if indent < 4 and rng.random() < 0.25:
                for clause in rng.choice(self._all("blocks")).split(" ... "):
                    lines += (head := self._lines([clause], indent, 1))
                    lines += self._block((len(head[-1]) - len(head[-1].lstrip())) // 4 + 1)
            else:
                part = "risky" if rng.random() < self._risk else "statements"
                lines += self._lines([rng.choice(self._all(part))], indent)
        return lines

    def function(self, heading, loop):
        return [
            "@compiled",
            f"def {heading}:",
            *self._lines(self._all("start"), 1),
            f"    {loop}",
            *self._block(2),
            *self._lines(self._all("end"), 1),
        ]


class Program(NamedTuple):
    source: str
    systems: list[str]
    plan: list[str]
    """What is done to the world, one thing after another."""
    crowd: int = 0
    """How many more entities the world needs."""
    conditions: tuple[tuple[str, str], ...] = ()
    """What is held back, and by which function."""


def program(seed):
    rng = random.Random(seed)
    if seed % 5 == 4:
        loop = "for entity, spot, beast in world.query(Spot, Beast):\n        total, count = 0.5, 1"
        lines = _Writer(rng, [ROWS]).function("system(world)", loop)
        plan = ["ticks", "meddle", "tick", "ticks"]
        return Program(HEADER + "\n".join(lines) + "\n", ["system"], plan, 300)
    names = rng.sample(sorted(THEMES), rng.randint(1, 4))
    themes = [CORE, *[THEMES[name] for name in names]]
    systems, lines = [f"system_{n}" for n in range(rng.randint(1, 3))], []
    for name in systems:
        query = f"world.query(Spot, Beast, shuffle={rng.random() < 0.2})"
        for _ in range(20):
            made = _Writer(rng, themes).function(
                f"{name}(world)", f"for entity, spot, beast in {query}:"
            )
            if _is_python(made):
                break
        lines += made
    if "proposals" in names:
        others = [each for each in themes if each is not THEMES["proposals"]]
        loop = "for entity, spot, beast in [(e := blow.target, Spot(), Beast(age=e % 5))]:"
        for _ in range(20):
            made = _Writer(rng, [*others, INTERCEPTOR]).function("parry(world, blow)", loop)
            if _is_python(made):
                break
        lines += made[rng.random() < 0.3 :]
    between = ["tick", "tick", "ticks", "snapshot", "restore", "change mode", "meddle", "fork"]
    plan = ["tick", *rng.choices(between, k=5), "ticks"]
    tests = [f"test_{n}" for n in range(rng.choice([0, 0, 1, 2]))]
    for name in tests:
        made = [
            "@compiled",
            f"def {name}(world):",
            f"    return {rng.choice(_entries(CONDITIONS))}",
        ]
        lines += made[rng.random() < 0.2 :]
    conditions = [(each, t) for each in [*systems, "expiry"] for t in tests if rng.random() < 0.5]
    return Program(HEADER + "\n".join(lines) + "\n", systems, plan, 0, tuple(conditions))


def _is_python(lines):
    """Not every mix is: a comprehension's iterable may not have a `:=`, for one."""
    try:
        compile("\n".join(lines), "generated", "exec")
    except SyntaxError:
        return False
    return True
