"""A declared `Slider`, together with what it names in a world."""

import math
import types
import typing
from dataclasses import dataclass
from enum import Enum
from numbers import Integral, Real
from typing import Annotated, Any, Literal

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.drawing import Slider
from ecs_game.scenes import SceneInfo
from ecs_game.scenes.fields import find_field, without_section
from ecs_game.scenes.names import Names
from ecs_game.scenes.origins import Origin, as_setting
from ecs_game.scenes.places import Place

SWITCH = (False, True)


@dataclass(frozen=True)
class Dial:
    """It has either `choices` or a range. Its values are as a scene file would have them."""

    key: str
    is_parameter: bool
    value: Any
    choices: tuple[Any, ...] = ()
    low: float = 0
    high: float = 1
    step: float = 1

    @property
    def is_switch(self) -> bool:
        return self.choices is SWITCH

    def at(self, share: float) -> float:
        """The value at this share of the way from low to high."""
        return self.nearest(self.low + share * (self.high - self.low))

    def nearest(self, value: float) -> float:
        if value >= self.high:
            return self.high
        stepped = self.low + max(round((value - self.low) / self.step), 0) * self.step
        # Without this, three steps of 0.1 would be 0.30000000000000004.
        return min(round(stepped, 9 - math.floor(math.log10(self.step))), self.high)

    def share_of(self, value: object) -> float:
        if not isinstance(value, int | float) or math.isnan(value):
            return 0.0
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)


def origin_of(world: World) -> Origin | None:
    return next(reversed(world.declared(Origin)), None)


def dials_of(world: World) -> list[Dial]:
    """The parameters, and then the fields. Of two sliders for one key, the later counts.

    It raises InputError for a slider that names nothing to slide.
    """
    origin = origin_of(world)
    found = (_dial(world, origin, slider) for slider in world.declared(Slider))
    dials = {dial.key: dial for dial in found if dial}
    return sorted(dials.values(), key=lambda dial: not dial.is_parameter)


def _dial(world: World, origin: Origin | None, slider: Slider) -> Dial | None:
    place = Place(f"Slider({slider.key!r})")
    parameters = origin.parameters if origin else {}
    names = Names("parameter", parameters)
    if key := names.find(slider.key, place):
        return _shaped(slider, key, True, *parameters[key], place)
    owner = without_section(slider.key).rpartition(".")[0]
    present = {kind.__name__.lower() for kind in tooling.state(world).resources}
    if owner.lower() not in present:
        if any(kind.__name__ == owner for kind in tooling.setup(world).known_types()):
            return None  # The world does not have this resource just now.
        if not origin and world.declared(SceneInfo):
            return None  # A save does not know its scene's parameters.
    if not owner:
        advice = names.hint(slider.key) if parameters else '; a field is named as "Class.field"'
        raise place.error(f"the scene has no such parameter{advice}")
    field = find_field(world, slider.key, place)
    key = f"{field.kind.__name__}.{field.name}"
    return _shaped(slider, key, False, field.value, field.hint, place)


def _shaped(
    slider: Slider, key: str, is_parameter: bool, value: Any, hint: Any, place: Place
) -> Dial:
    kinds, plain = _kinds(hint), as_setting(value)
    if choices := _choices(kinds if kinds != [Any] else [type(value)], slider):
        return Dial(key, is_parameter, plain, choices)
    low: Any = slider.low
    high: Any = slider.high
    if not (isinstance(plain, Real) or int in kinds or float in kinds):
        raise place.error(f"it is {value!r}, and not a number, a bool or an enum")
    if not isinstance(low, Real):
        raise place.error(f"a number needs a range, as in Slider({slider.key!r}, 0, 10)")
    numbers: list[Any] = [low, high, slider.step or 1]
    if kinds == [int]:
        if any(each % 1 for each in numbers):
            raise place.error("it is a whole number, so low, high and step must be whole too")
    elif kinds == [float] or not all(isinstance(each, Integral) for each in (*numbers, plain)):
        step = slider.step or 10.0 ** round(math.log10((high - low) / 100))
        return Dial(key, is_parameter, plain, (), *map(float, (low, high, step)))
    return Dial(key, is_parameter, plain, (), *map(int, numbers))


def _kinds(hint: Any) -> list[Any]:
    """The types that a hint allows, apart from None."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return _kinds(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return [kind for each in arguments for kind in _kinds(each)]
    return [] if hint is types.NoneType else [hint]


def _choices(kinds: list[Any], slider: Slider) -> tuple[Any, ...]:
    match kinds:
        case [kind] if kind is bool:
            return SWITCH
        case [kind] if typing.get_origin(kind) is Literal:
            return tuple(map(as_setting, typing.get_args(kind)))
        case [type() as kind] if issubclass(kind, Enum):
            members = list(kind)
            if isinstance(slider.low, kind) and isinstance(slider.high, kind):
                first, last = sorted(map(members.index, (slider.low, slider.high)))
                members = members[first : last + 1]
            return tuple(map(as_setting, members))
    return ()
