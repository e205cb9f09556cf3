"""The IR can be read, and its verifier finds what is wrong."""

import pytest

from ecs_game.core.compiler.builder.emitter import FRAME, Emitter
from ecs_game.core.compiler.ir import Block, Function, InvalidError, Literal, show, verify
from ecs_game.core.compiler.passes import PASSES


def diamond(result=lambda b, doubled, merged: merged, given=0):
    """`2 * frame[0] if frame[0] < 9 else 0`, and some dead code."""
    b, met = Emitter(Function("example", "i64")), Block()
    number = b.load("i64", FRAME, b.function.frame)
    b.add(number, 1)
    small, large = b.fork(b.compare("slt", number, 9))
    b.block = small
    b.jump(met, doubled := b.mul(number, 2))
    b.block = large
    b.jump(met, given)
    b.block = met
    met.operand = result(b, doubled, met.param("i64"))
    return b.function


def test_it_is_printed_with_its_types_and_effects():
    verify(function := diamond())
    for each in PASSES:
        each(function)
    assert show(function).splitlines() == [
        "function example -> i64",
        "b0(%0: ptr):",
        "  jump b1()",
        "b1():",
        "  %1: i64 = load %0  ; reads frame",
        "  %2: i1 = icmp slt %1, 9",
        "  branch %2, b2(), b3()",
        "b2():",
        "  %3: i64 = mul %1, 2",
        "  jump b4(%3)",
        "b3():",
        "  jump b4(0)",
        "b4(%4: i64):",
        "  return %4",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"result": lambda b, doubled, merged: doubled}, "uses a mul that may not have run"),
        ({"result": lambda b, doubled, merged: b.add(merged, 1.5)}, "cannot give i64"),
        ({"result": lambda b, doubled, merged: b.load("i64", FRAME, merged)}, "needs an address"),
        ({"result": lambda b, doubled, merged: Literal("i1", 1)}, "does not end with a i64"),
        ({"given": 0.5}, "other types than it takes"),
    ],
)
def test_the_verifier_names_a_fault(options, cause):
    with pytest.raises(InvalidError, match=cause):
        verify(diamond(**options))


def test_the_two_zeros_are_two_literals():
    assert len({Literal("double", 0.0), Literal("double", -0.0), Literal("double", 0)}) == 2
