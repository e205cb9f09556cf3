"""Random systems, written from the constructs that compile."""

import random

HEADER = """\
import math
from tests.compiler.forms import Beast, Crown, Cry, Mark, Mood, Spot, Weather
LIMIT = 2.5
@compiled
def blend(world, beast, share):
    if share > LIMIT:
        return beast.age
    return beast.energy * share + world.dt
"""

# {f} is any number, {i} a whole one, {b} a test, {e} an entity, {m} a mood, {t} text.
EXPRESSIONS = {
    "f": [
        *("spot.x", "spot.y", "beast.energy", "total", "0.0", "-1.5", "LIMIT", "weather.rain"),
        *("({f} + {f})", "({f} - {f})", "({f} * {f})", "({f} / {f})", "({f} % {f})", "(-{f})"),
        *("({f} // {f})", "({f} ** 2)", "(abs({f}) ** 0.5)", "min({f}, {f})", "max({f}, {i})"),
        *("math.sqrt(abs({f}))", "math.sin({f})", "math.hypot({f}, {f})", "math.atan2({f}, {f})"),
        *("math.log({f} + 9)", "round({f}, 1)", "({f} if {b} else {f})", "({f} or {f})", "{i}"),
        *("world.rng.random()", "world.rng.normal({f})", "world.rng.uniform(-1, 3)", "float({i})"),
        *("weather.height_at({i}, {i})", "blend(world, beast, {f})", "(0.5, 2, -3)[{i} % 3]"),
    ],
    "i": [
        *("beast.age", "entity", "count", "3", "-2", "world.ticks", "weather.days", "len(world)"),
        *("({i} + {i})", "({i} - {i})", "({i} * {i} % 1000)", "({i} // {i})", "({i} % {i})"),
        *("({i} >> 1)", "({i} ^ {i})", "int({f} % 50)", "math.floor({f} % 9)", "round({f} % 7)"),
        *("int(world.rng.integers(1, 9))", "abs({i})", "len({t})", "{m}.value", "({b} + 0)"),
    ],
    "b": [
        *("beast.awake", "beast.is_old", "(beast.friend is None)", "('red' in beast.tags)"),
        *("({f} < {f})", "({f} >= {i})", "({i} == {i})", "({i} < {f} <= {f})", "(not {b})"),
        *("({b} and {b})", "({b} or {b})", "world.has({e}, Mark)", "({e} in world)", "bool({f})"),
        *("world.despawning({e})", "({m} is {m})", "({t} != {t})", "({i} in (1, 2, 5))"),
    ],
    "e": ["entity", "entity", "(beast.friend or entity)", "(1 + {i} % 12)"],
    "m": ["beast.mood", "Mood.ANGRY", "(Mood.CALM if {b} else {m})"],
    "t": ["beast.name", "'bo'", "weather.season", "({t} or 'nameless')"],
}
STATEMENTS = [
    *("spot.x = {f}", "spot.y += {f}", "total += {f}", "count = {i}", "beast.energy = abs({f})"),
    *("beast.age = {i} % 7", "beast.awake = {b}", "beast.mood = {m}", "beast.name = {t}"),
    *("beast.friend = {e} if {b} else None", "spot.x, spot.y = spot.y, {f}", "beast.feed({i} % 4)"),
    *("weather.rain += {f}", "weather.days = {i}", "weather.counts[{i} % 5] += {i}"),
    *("world.send(Cry({e}, {f}, {t}))", "world.spawn(Spot({f}), Beast(mood={m}, name={t}))"),
    *("world.spawn(Mark({i}))", "world.add({e}, Mark({i}))", "world.add({e}, Crown())"),
    "if {b} and {b}: world.despawn({e})",
    "if world.has(entity, Mark): world.remove(entity, Mark)",
    "if world.has(other := {e}, Spot): world.get(other, Spot).y = {f}",
    *("if {b}: continue", "if {b} and {b}: break", "if {b} and {b} and {b}: return"),
]
RISKY = ["beast.energy -= {f}", "world.get({e}, Mark).level += 1", "count += beast.friend"]
BLOCKS = [
    *("if {b}:", "if {b}:", "for count in range({i} % 3):", "for cry in cries[:2]:"),
    *("for _, mark in world.query(Mark, without=[Crown]):", "while world.rng.random() < 0.4:"),
]


def source(seed):
    rng = random.Random(seed)

    def filled(template, depth):
        head, *holes = template.split("{")
        return head + "".join(expression(hole[0], depth) + hole[2:] for hole in holes)

    def expression(sort, depth):
        choices = [each for each in EXPRESSIONS[sort] if depth or "{" not in each]
        return filled(rng.choice(choices), max(depth - 1, 0))

    def block(indent):
        for _ in range(rng.randint(2, 4)):
            if indent < 4 and rng.random() < 0.3:
                yield "    " * indent + filled(rng.choice(BLOCKS), 1)
                yield from block(indent + 1)
            else:
                template = rng.choice(RISKY if rng.random() < 0.04 else STATEMENTS)
                yield "    " * indent + filled(template, 2)

    lines = [
        "@compiled",
        "def system(world):",
        "    weather, cries, total, count = world[Weather], world.read(Cry), 0, 1",
        f"    for entity, spot, beast in world.query(Spot, Beast, shuffle={rng.random() < 0.3}):",
        *block(2),
        "    weather.rain += total + count + sum(cry.loudness for cry in cries)",
    ]
    return HEADER + "\n".join(lines) + "\n"
