"""Arithmetic gives Python's own bits and errors, at the edges and on random numbers."""

import itertools
import math
import random

import pytest

from ecs_game import World, compiled
from tests.compiler.writing import module_of

DRAW = random.Random(1)
FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, -7.0, 1e-320, 2.0**53, -(2.0**63), 1e200]
FLOATS += [math.inf, -math.inf, math.nan]
INTS = [0, 1, -1, 2, -3, 7, 63, 64, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
RANDOM = [
    (DRAW.uniform(-9, 9) * 10 ** DRAW.randint(-3, 3), DRAW.uniform(-9, 9)) for _ in range(300)
]

OF_ANY = """\
a + b; a - b; a * b; a / b; a // b; a % b; divmod(a, b); -a; abs(a); a < b; a >= b; a == b
min(a, b); max(a, b); a**2; a**3; a**-1; round(a); round(a, 1); int(a); float(a); bool(a)
math.floor(a); math.ceil(a); math.sqrt(a); math.hypot(a, b); math.atan2(a, b); math.sin(a)
math.exp(a); math.log(a); math.fmod(a, b); math.copysign(a, b); math.isfinite(a)"""
CASES = {
    (float, float): OF_ANY + "; abs(a)**b; abs(a)**0.5; math.pow(a, b); math.dist((a, b), (1, 2))",
    (int, int): OF_ANY + "; a & b; a | b; a ^ b; ~a; a >> b; a << b % 70; a ** (b % 70)",
    (int, float): "a + b; a * b; a / b; a // b; b % a; a < b; a == b; b <= a; min(a, b); max(a, b)",
}


def result(function, *arguments):
    """As text, which tells 1 from 1.0 and 0.0 from -0.0."""
    try:
        value = function(*arguments)
    except (ArithmeticError, ValueError) as error:
        return type(error)
    parts = value if isinstance(value, tuple) else [value]
    fits = all(type(part) is not int or -(2**63) <= part < 2**63 for part in parts)
    return repr(value) if fits else OverflowError


@pytest.mark.parametrize("kinds", CASES, ids=lambda kinds: "-".join(k.__name__ for k in kinds))
def test_every_operation_agrees_with_python(tmp_path, monkeypatch, kinds):
    expressions = CASES[kinds].replace("\n", "; ").split("; ")
    text = "".join(f"def f{n}(world, a, b): return {each}\n" for n, each in enumerate(expressions))
    module = module_of(tmp_path / "sums.py", f"import math\n{text}")
    pairs = list(itertools.product(*[FLOATS if kind is float else INTS for kind in kinds]))
    pairs += [(kinds[0](a), kinds[1](b)) for a, b in RANDOM]
    for mode in ("always", "never"):
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        world = World()
        for index, expression in enumerate(expressions):
            fast = compiled(plain := getattr(module, f"f{index}"))
            for pair in pairs:
                expected = result(plain, world, *pair)
                assert result(fast, world, *pair) == expected, (mode, expression, pair)
