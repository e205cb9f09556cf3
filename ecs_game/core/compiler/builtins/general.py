"""What has no fast form is asked of Python. This says why, and guesses the type of the result."""

import dataclasses
import inspect
import operator
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np

from ecs_game.core.compiler import marks, semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.guessing import Guess, hints_of
from ecs_game.core.compiler.builder.support import api, harmless
from ecs_game.core.compiler.builder.values import DeadEnd, boolean
from ecs_game.core.compiler.builtins import sequences
from ecs_game.core.compiler.builtins.table import form, of
from ecs_game.core.compiler.types import (
    OBJECT,
    Array,
    Const,
    Numpy,
    Object,
    Type,
    Value,
    describe,
    known,
)

_API: dict[Any, str] = {
    getattr: "PyObject_GetAttr",
    operator.getitem: "PyObject_GetItem",
    iter: "PyObject_GetIter",
}
_STATEMENTS: dict[Any, str] = {setattr: "PyObject_SetAttr", operator.setitem: "PyObject_SetItem"}
_DISPLAYS = {semantics.make_list: list, semantics.make_set: set, semantics.make_dict: dict}
_TEXT_METHODS = "format join lower lstrip replace rstrip strip title upper zfill"
_GIVES: dict[Any, Any] = {
    **{kind: kind for kind in (bool, int, float, list, dict, set, frozenset, tuple)},
    **dict.fromkeys([operator.not_, operator.contains, isinstance, hasattr, callable], bool),
    **dict.fromkeys([len, hash, id, ord], int),
    **dict.fromkeys([str, repr, ascii, format, chr, bin, hex], str),
    **{getattr(str, name): str for name in _TEXT_METHODS.split()},
    **dict.fromkeys([str.split, str.rsplit, str.splitlines], list[str]),
    **dict.fromkeys([str.find, str.rfind, str.index, str.count], int),
    sorted: list,
    semantics.unpack: tuple,
    semantics.spread: tuple,
    **_DISPLAYS,
}
_SHOWING = (print, format, str, repr, ascii)
_WORDS = {
    getattr: "reading an attribute of",
    setattr: "assigning to an attribute of",
    operator.getitem: "indexing",
    operator.setitem: "assigning to an item of",
    operator.truth: "the truth of",
    operator.contains: "`in` of",
    iter: "looping over",
    semantics.unpack: "unpacking",
    semantics.spread: "* of",
}
_ADVICE = {
    **dict.fromkeys(["map", "filter"], "use a comprehension"),
    **dict.fromkeys(["defaultdict", "Counter"], "use a dict, with get or setdefault"),
    **dict.fromkeys(["Random", "RandomState"], "use world.rng, which also replays"),
    "deque": "use a list, and the index of its front",
}
_MAKERS = """arange argsort array asarray ascontiguousarray astype bincount clip concatenate copy
    cumsum dot empty empty_like flatnonzero flatten full full_like max mean min nonzero
    ones ones_like ravel reshape sort sum transpose view where zeros zeros_like argmin
    argmax any all count_nonzero searchsorted take repeat"""
"""NumPy's functions that change nothing, and so can be tried on small stand-ins."""


def call(b: Builder, function: Value, arguments: list[Value], keywords: tuple[str, ...]) -> Value:
    if b.facts.has_widened:
        raise DeadEnd  # With the wider types it may have a fast form, and an object would stick.
    called = function.type.value if isinstance(function.type, Const) else None
    called = (
        called
        if isinstance(called, Hashable) and not dataclasses.is_dataclass(type(called))
        else None
    )
    b.note_python(
        _reason(called, function, arguments, b.calls[0].function), is_excused=called is print
    )
    is_numpys = any(isinstance(each.type, Array | Numpy) for each in arguments)
    if called is semantics.make_list:
        return Value(Object(list), (b.box(types.struct(list, *arguments), True),))
    if called is operator.truth or (
        called in _STATEMENTS and len(arguments) == 3 and not is_numpys
    ):
        name = _STATEMENTS.get(called, "PyObject_IsTrue")
        answer = b.run_python(api(name, "i32"), *[b.box(each, True) for each in arguments])
        b.succeeded(b.compare("sge", answer, 0))
        return boolean(b.compare("ne", answer, 0)) if called is operator.truth else known(None)
    if called in _API and len(arguments) == 1 + (called is not iter) and not keywords:
        result = Value(
            OBJECT,
            (
                b.checked(
                    b.run_python(api(_API[called]), *[b.box(each, True) for each in arguments])
                ),
            ),
        )
    else:
        is_quiet = (
            getattr(called, "__module__", "") in ("_operator", semantics.__name__)
            or called in _GIVES
            or inspect.ismethoddescriptor(called)
            or _never_warns(called)
        )
        b.is_only_shown = called in _SHOWING
        result = b.call_python(
            function, arguments, keywords, from_its_line=is_numpys or not is_quiet
        )
        b.is_only_shown = False
    if called in _DISPLAYS or called in (
        semantics.unpack,
        semantics.spread,
        list,
        dict,
        set,
        sorted,
    ):
        return Value(Object(_GIVES[called]), result.parts)
    return b.conclude(result, _guess(b, called, arguments, keywords))


def _never_warns(called: Any) -> bool:
    """Whether it is one of the C functions that never look at who has called them."""
    module = getattr(called, "__module__", None) or type(getattr(called, "__self__", 0)).__module__
    return inspect.isbuiltin(called) and module in ("_bisect", "_heapq", "math", "random", "time")


def _is_plain_text(kind: Type) -> bool:
    return all(
        each.python_class in (bool, int, float, str, type(None)) for each in types.members_of(kind)
    )


@form(format, takes=(_is_plain_text, of(Const, str)))
@form(str, repr, takes=(_is_plain_text,))
@form(semantics.join_text)
def text(b: Builder, function: Any, *given: Value) -> Value | None:
    """None of the user's code can run, so nothing has to be handed over or loaded again."""
    if function in (str, repr) and len(given) > 1:
        return None
    b.note_python("text is made by Python; use fixed names, or an enum")
    if function is semantics.join_text:
        made = b.call(
            harmless("PyUnicode_Join"), b.constant(""), b.box(types.struct(tuple, *given))
        )
    else:
        made = b.call(harmless(f"PyObject_{function.__name__.title()}"), *map(b.box, given))
    return Value(Object(str), (b.checked(made),))


def _reason(called: Any, function: Value, arguments: list[Value], caller: Any) -> str:
    given = ", ".join(describe(each.type) for each in arguments)
    is_unknown = any(OBJECT in types.members_of(each.type) for each in arguments)
    mend = "; annotate what gives it, or convert it with int() or float()" if is_unknown else ""
    if called in _DISPLAYS:
        return (
            f"this {_DISPLAYS[called].__name__} is Python's: Python is given it, or it holds "
            "objects or mixed keys, or it is a set whose order matters"
        )
    if called in (getattr, setattr) and isinstance(arguments[1].type, Const):
        owner, name = describe(arguments[0].type), arguments[1].type.value
        return f"{_WORDS[called]} {owner} has no fast form for {name}{mend}"
    if called in _WORDS:
        return f"{_WORDS[called]} {describe(arguments[0].type)} has no fast form{mend}"
    name = getattr(called, "__qualname__", None) or getattr(called, "__name__", None)
    if name is None:
        return f"calling {describe(function.type)} needs Python; call a function by its name"
    if inspect.isfunction(called) and not called.__module__.startswith("ecs_game.core"):
        if marks.is_compiled(called):
            return f"{name} calls itself, or cannot be inlined; use a loop and a list"
        if marks.is_worth_inlining(called, caller) and not marks.is_the_engines(called):
            return f"{name} is called as Python; put @compiled on it to see which line needs that"
        if marks.is_the_engines(called):
            return f"the engine runs {name} in Python; call it seldom, from an @in_python helper"
    if advice := _ADVICE.get(name) or _ADVICE.get(name.partition(".")[0]):
        mend = f"; {advice}"
    return f"{name}({given}) has no fast form{mend or '; write it with numbers, tuples and loops'}"


def _guess(b: Builder, called: Any, arguments: list[Value], keywords: tuple[str, ...]) -> Guess:
    if called in _GIVES:
        return Guess(hint=_GIVES[called])
    if inspect.isfunction(called) and not called.__module__.startswith(
        ("numpy", semantics.__name__)
    ):
        return Guess(hint=hints_of(called).get("return"))
    if isinstance(called, type) and (
        dataclasses.is_dataclass(called) or called.__module__ == "collections"
    ):
        return Guess(hint=called)
    is_operator = getattr(called, "__module__", "") in (
        "_operator",
        semantics.__name__,
    ) or called in (abs, getattr)
    has_array = any(sequences.is_array(each.type) for each in arguments)
    is_numpys = "numpy" in (
        getattr(called, "__module__", None),
        getattr(getattr(called, "__objclass__", None), "__module__", None),
    )
    is_pure = isinstance(called, np.ufunc) or (is_numpys and called.__name__ in _MAKERS.split())
    if not (
        is_pure
        or (is_operator and has_array and called not in (operator.setitem, operator.delitem))
    ):
        return Guess()
    count = len(arguments) - len(keywords)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            given = [_stand_in(each.type, 1 if is_operator else 2) for each in arguments]
            result = called(*given[:count], **dict(zip(keywords, given[count:], strict=True)))
    except Exception:
        return Guess()
    return (
        Guess((result,)) if isinstance(result, np.ndarray | np.generic | tuple | int) else Guess()
    )


def _stand_in(kind: Any, number: int) -> Any:
    if isinstance(kind, Const):
        return min(kind.value, number) if type(kind.value) is int else kind.value
    if isinstance(kind, Array):
        return np.ones((2,) * kind.dimensions, kind.item.dtype)
    if kind.python_class is sequences.Rows:
        return np.ones(2, np.int64)
    if isinstance(kind, types.Struct):
        items = [_stand_in(each, number) for each in kind.items]
        return (
            slice(*items)
            if kind.python_class is slice
            else items
            if kind.python_class is list
            else tuple(items)
        )
    if isinstance(kind, types.Scalar | Numpy):
        return kind.python_class(number)
    raise TypeError("nothing is known of it")
