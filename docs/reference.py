"""Writes reference.md from the public modules: `python -m docs.reference`."""

import dataclasses
import importlib
import inspect
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_suffix(".md")
MODULES = [
    "ecs_game",
    "ecs_game.components",
    "ecs_game.systems.combat",
    "ecs_game.systems.healing",
    "ecs_game.systems.factions",
    "ecs_game.systems.screens",
    "ecs_game.slots",
    "ecs_game.neighbours",
    "ecs_game.grids",
    "ecs_game.networks",
    "ecs_game.maths",
    "ecs_game.paths",
    "ecs_game.alliances",
    "ecs_game.rules",
    "ecs_game.drawing",
    "ecs_game.machines",
    "ecs_game.turns",
    "ecs_game.scenes",
    "ecs_game.runs",
    "ecs_game.sweep",
    "ecs_game.learning",
    "ecs_game.view",
    "ecs_game.testing",
]
_MADE_BY_THE_ENGINE = {
    "Animation",
    "Batch",
    "Canvas",
    "Guard",
    "Move",
    "Results",
    "Snapshot",
    "SymbolColumn",
    "Turn",
}
# Fields and methods that the engine needs from outside their class, and may change at any time.
INTERNAL = {
    "GoTo.left",
    "Grid.forget",
    "Grids.picture",
    "Images.picture_index",
    "Images.pictures",
    "Network.forget",
    "SceneInfo.files",
    "Terrain.set_barriers",
    "Texts.typeface",
}
_IN_A_LOOP = "In a compiled loop, use"
# Names that keep working, and what new code should use in their place.
OLDER = {
    "ecs_game.alliances.allied": f"{_IN_A_LOOP} `allies`",
    "ecs_game.neighbours.around": "Use `Nearby.within`",
    "ecs_game.neighbours.nearest": f"{_IN_A_LOOP} `Nearby.nearest` or `nearest_points`",
    "ecs_game.neighbours.overlapping": f"{_IN_A_LOOP} `overlapping_discs`",
    "ecs_game.neighbours.within": f"{_IN_A_LOOP} `Nearby.within`",
    "ecs_game.rules.compiled_when_busy": "Use `compiled`",
    "ecs_game.rules.living": f"{_IN_A_LOOP} `alive`",
    "ecs_game.rules.report_refusals": "Send `Refused` from a compiled loop",
    "ecs_game.rules.values_or": f"{_IN_A_LOOP} `World.has` and `World.get`",
    "ecs_game.rules.Verdict": "Use `Reason`",
}
# Python keeps no docstring for these.
_CONSTANTS = {
    "always": "The guard that always holds.",
    "Behaviour": "The type of a function of `(world, rows)`.",
    "Bools": "The type of a NumPy array of bools.",
    "Floats": "The type of a NumPy array of 64-bit floats.",
    "Ints": "The type of a NumPy array of 64-bit integers.",
    "LEAST_COST": "The lowest cost that a cell of a `Terrain` may have.",
    "NO_VALUE": "What the column of an `int | None` field holds for None.",
    "NonNegative": "A float field that must be 0 or more.",
    "Positive": "A float field that must be above 0.",
}
INTRODUCTION = """# API reference

These names are public, and keep working in later releases. Anything else may change. Each row is
the start of a docstring: `help()` gives the rest. `python -m docs.reference` writes the page.
Start with [the essential names](essentials.md). **Older** marks a name that has a newer way.
"""


def page() -> str:
    return "\n".join([INTRODUCTION, *(line for name in MODULES for line in _section(name))])


def _section(name: str) -> Iterator[str]:
    module = importlib.import_module(name)
    yield from (f"## `{name}`", "", _summary(module), "", "| Name | Meaning |", "|---|---|")
    for each in sorted(set(module.__all__) - {"plugin"}, key=lambda name: (name.casefold(), name)):
        value = getattr(module, each)
        advice = OLDER.get(f"{name}.{each}")
        older = f" **Older.** {advice}." if advice else ""
        if inspect.isfunction(value):
            yield _row(each + _parameters(value), _summary(value) + older)
        elif inspect.isclass(value) and value.__module__.startswith("ecs_game"):
            public = [getattr(module, other) for other in module.__all__]
            first, *members = _class(each, value, public)
            yield from (f"{first.removesuffix(' |')}{older} |", *members)
        else:
            yield _row(each, _CONSTANTS[each])
    yield ""


def _class(name: str, kind: type, public: list[object]) -> Iterator[str]:
    if issubclass(kind, Enum):
        yield _row(name, f"{_summary(kind)} {', '.join(f'`{m}`' for m in kind.__members__)}.")
    elif name in _MADE_BY_THE_ENGINE or issubclass(kind, Exception):
        yield _row(name, _summary(kind))
    else:
        yield _row(name + _parameters(kind), _summary(kind))
    members = {
        member: value
        for base in reversed(kind.__mro__)
        if base.__module__.startswith("ecs_game") and (base is kind or base not in public)
        for member, value in vars(base).items()
    }
    for member, value in members.items():
        if member.startswith("_") or f"{name}.{member}" in INTERNAL:
            continue
        getter = value.func if isinstance(value, cached_property) else getattr(value, "fget", None)
        function = getter or getattr(value, "__func__", value)
        if inspect.isfunction(function) and function.__doc__:
            parameters = "" if getter else _parameters(function)
            yield _row(f"{name}.{member}{parameters}", _summary(function))


def _parameters(function: Any) -> str:
    """The signature without its annotations, which are too long for a table."""
    kept = [
        parameter.replace(annotation=parameter.empty, default=_default(parameter.default))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
        and f"{function.__name__}.{parameter.name}" not in INTERNAL
    ]
    return str(inspect.Signature(kept))


@dataclasses.dataclass(frozen=True, repr=False)
class _Spelt:
    text: str

    def __repr__(self) -> str:
        return self.text


def _default(value: object) -> object:
    if value is inspect.Parameter.empty:
        return value
    if isinstance(value, Enum):
        return _Spelt(f"{type(value).__name__}.{value.name}")
    return _Spelt("...") if value != value or repr(value).startswith("<") else value


def _summary(value: object) -> str:
    return " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())


def _row(name: str, meaning: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{name}`", meaning)) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
