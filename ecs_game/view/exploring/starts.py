"""Where a run began, and a world that begins there with other values."""

import contextlib
import functools
import itertools
from collections.abc import Mapping
from typing import Any

from ecs_game import InputError, Snapshot, World, load_scene
from ecs_game.core import tooling
from ecs_game.core.running.importing import pinned
from ecs_game.reloading.substitution import Substitution
from ecs_game.saves.setups import setup_of
from ecs_game.scenes.fields import set_field
from ecs_game.scenes.origins import Origin
from ecs_game.view.exploring.dials import dials_of, origin_of

Values = Mapping[str, Any]


class Start:
    """A world that is as its scene made it begins again from the scene.

    Any other, such as that of a save, begins again from a snapshot, and has no parameters to set.
    """

    def __init__(self, world: World, from_scene: bool | None = None) -> None:
        """`from_scene` is None where that has yet to be found out."""
        self.world, self._from_scene = world, from_scene
        self._values = _values_of(world)
        self._snapshot: Snapshot | None = None
        self._marks: object = None
        if self._values and not from_scene:
            # Such as a component that holds a lock. Its sliders still work as it runs.
            with contextlib.suppress(Exception):
                self._snapshot, self._marks = world.snapshot(), _marks_of(world)

    def again(self, parameters: Values, fields: Values, seed: int) -> "Start":
        if origin := self._origin:
            return Start(self._loaded(origin, parameters, fields, seed)[0], from_scene=True)
        if parameters or not self._snapshot:
            raise InputError(self._why_no_scene("start again"))
        world = self.world.fork()
        world.restore(self._snapshot)
        if seed != world.seed:
            world = world.fork(seed=seed)
        for key, value in fields.items():
            set_field(world, key, value)
        return Start(world, from_scene=False)

    def command(self, fields: Values) -> str:
        if not (origin := self._origin):
            raise InputError(self._why_no_scene("give a command"))
        seed = self.world.seed
        return origin.command(seed, self._loaded(origin, {}, fields, seed)[1])

    @functools.cached_property
    def _origin(self) -> Origin | None:
        origin = origin_of(self.world)
        if not origin or self._from_scene is not None:
            return origin if self._from_scene else None
        if tooling.setup(self.world).bring_up_to_date:
            return origin  # The code has been edited, so the old start says nothing.
        fresh = self._load(origin, origin.settings_with({}, {}), self.world.seed)
        return origin if _marks_of(fresh) == self._marks else None

    def _why_no_scene(self, action: str) -> str:
        if origin_of(self.world):
            return f"cannot {action}: this world is not as its scene makes it"
        return f"cannot {action}: this world was not loaded from a scene"

    def _loaded(
        self, origin: Origin, parameters: Values, fields: Values, seed: int
    ) -> tuple[World, dict[str, Any]]:
        """A field that the scene fills from a parameter of its name is set by that parameter.

        The scene may use the value for more than the field, as in how far the grass has grown.
        """
        fields = {key: value for key, value in fields.items() if value != self._values.get(key)}
        known = origin.parameters
        passed = {
            key: name
            for key in fields
            if (name := key.rpartition(".")[2]) in known and not origin.sets(key)
            if known[name].value == self._values.get(key)
        }
        if passed:
            named = {name: fields[key] for key, name in passed.items()} | dict(parameters)
            others = {key: value for key, value in fields.items() if key not in passed}
            settings = origin.settings_with(named, others)
            with contextlib.suppress(InputError):
                now = _values_of(world := self._load(origin, settings, seed))
                if all(now.get(key) == named[name] for key, name in passed.items()):
                    return world, settings
        settings = origin.settings_with(parameters, fields)
        return self._load(origin, settings, seed), settings

    def _load(self, origin: Origin, settings: Values, seed: int) -> World:
        """With whatever was declared after loading, as a slider may be in a notebook."""
        with pinned():
            world = load_scene(origin.scene, *origin.plugins, seed=seed, set=settings)
        steps = (step for step in tooling.setup(self.world).recipe if step.method == "declare")
        declared = (each for step in steps for each in (*step.arguments, *step.keywords.values()))
        carry = Substitution()
        carry.put(self.world, world)
        for declaration in list(itertools.dropwhile(lambda each: each is not origin, declared))[1:]:
            world.declare(carry(declaration))
        return world


def _values_of(world: World) -> dict[str, Any]:
    return {dial.key: dial.value for dial in dials_of(world)}


def _marks_of(world: World) -> object:
    return world.digest(), setup_of(world)
