"""A scene that is a function: `scene(world, *, parameter=default)`."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, Self

from ecs_game import World
from ecs_game.core.running.plugins import PluginLike
from ecs_game.core.values.copying import copied, is_unchangeable
from ecs_game.scenes.catalogue import SceneSource
from ecs_game.scenes.fields import set_field, without_section
from ecs_game.scenes.names import Names, folded
from ecs_game.scenes.options import OPTIONS, apply_tick_limit, new_world, use_callers_plugins
from ecs_game.scenes.origins import Parameter
from ecs_game.scenes.places import Place
from ecs_game.scenes.values import convert, resolved


class PythonScene:
    """Making one checks the settings. The function is not called until `populate`."""

    def __init__(
        self,
        source: SceneSource,
        plugins: Sequence[PluginLike],
        seed: int | None,
        settings: Mapping[str, Any],
    ) -> None:
        place = Place(source.label, settings=frozenset((key,) for key in settings))
        function = source.function or getattr(source.module, "scene", None)
        if not callable(function):
            is_plugin = callable(getattr(source.module, "plugin", None))
            advice = f"; add it to a scene: ecs-game run SCENE --plugin {source.label}"
            raise place.error(f"has no function scene(world){advice if is_plugin else ''}")
        self._function: Callable[..., object] = function
        self._declared = parameters = _parameters(function, place)
        self._label, self._fields = source.label, _fields_among(settings, place)
        settings = {key: value for key, value in settings.items() if key not in self._fields}
        self._arguments: dict[str, Any] = {}
        self._options: dict[str, Any] = {}
        for name, value, at in Names("parameter", [*parameters, *OPTIONS]).entries(settings, place):
            if name in parameters:
                self._arguments[name] = convert(value, _hint(parameters[name], function), at)
            elif folded(name) == "seed" and seed is not None:
                raise at.error("would change nothing, since a seed is also given")
            else:
                self._options[name] = convert(value, OPTIONS[name], at)
        for name, parameter in parameters.items():
            if parameter.default is parameter.empty and name not in self._arguments:
                raise (place / name).error(f"has no default; give it one with --set {name}=VALUE")

        self.title = source.name[:1].upper() + source.name[1:].replace("_", " ")
        self._source, self._plugins = source, plugins
        self._shares_arguments = all(map(is_unchangeable, self._arguments.values()))
        self._set_up(new_world(self._options, seed, place))

    def _set_up(self, world: World) -> None:
        self.world = world
        use_callers_plugins(world, self._plugins)
        use_own_plugin(world, self._source)

    def again(self, world: World) -> Self:
        """The same scene, set up in an empty world."""
        (other := copy.copy(self))._set_up(world)
        return other

    def populate(self) -> None:
        # The function may keep a list that it is given, and a later world must get it as it was.
        arguments = self._arguments if self._shares_arguments else copied(self._arguments)
        self._function(self.world, **arguments)
        apply_tick_limit(self.world, self._options)
        for key, value in self._fields.items():
            set_field(self.world, key, value, self._label)

    def parameters(self) -> dict[str, Parameter]:
        return {
            name: Parameter(self._arguments.get(name, each.default), _hint(each, self._function))
            for name, each in self._declared.items()
        }


def _fields_among(settings: Mapping[str, Any], place: Place) -> dict[str, Any]:
    """Those that name a resource's field. They are set once the function has returned."""
    keys = [
        key for key in settings if isinstance(key, str) and without_section(key).count(".") == 1
    ]
    names = [folded(without_section(key)) for key in keys]
    for key, name in zip(keys, names, strict=True):
        if names.count(name) > 1:
            raise place.setting(*key.split(".")).error("set twice; keep one")
    return {key: settings[key] for key in keys}


def use_own_plugin(world: World, source: SceneSource) -> None:
    # By its installed name if it has one, since that is how a save will find it again.
    if source.plugin:
        world.use(source.plugin)
    elif source.module and callable(getattr(source.module, "plugin", None)):
        world.use(source.module)


def _parameters(function: Callable[..., object], place: Place) -> dict[str, inspect.Parameter]:
    declared = list(inspect.signature(function).parameters.values())
    if not declared or declared[0].kind is inspect.Parameter.KEYWORD_ONLY:
        raise place.error("scene must take the world first: scene(world, *, parameter=default)")
    return {p.name: p for p in declared[1:] if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)}


def _hint(parameter: inspect.Parameter, function: Callable[..., object]) -> Any:
    """The annotation, or else the type of the default."""
    if parameter.annotation is not parameter.empty:
        return resolved(parameter.annotation, getattr(inspect.unwrap(function), "__globals__", {}))
    kind = type(parameter.default)
    if kind is int:
        # Nothing says that `speed=3` must stay whole.
        return int | float
    return kind if kind in (bool, float, str, list, tuple) or issubclass(kind, Enum) else Any
