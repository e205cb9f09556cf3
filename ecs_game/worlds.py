"""Many worlds of one scene, each with its own seed."""

import ctypes
import itertools
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, overload

from ecs_game import InputError, World
from ecs_game.core.arrays import is_whole
from ecs_game.core.many_worlds import tick_all
from ecs_game.core.restarting import Bookmark, empty
from ecs_game.core.running.plugins import PluginLike
from ecs_game.scenes.catalogue import SceneLike
from ecs_game.scenes.loading import Blueprint

_BYTES_A_WORLD = 100_000
"""About what a small world takes, beyond its entities and resources."""
_FAILURES_NAMED = 10


class Worlds(Sequence[World]):
    """A sequence of ordinary worlds. Each has the digest that `load_scene` with its seed has."""

    def __init__(
        self,
        scene: SceneLike,
        *plugins: PluginLike,
        seeds: Iterable[int] = range(256),
        set: Mapping[str, Any] | None = None,
    ) -> None:
        seeds = _listed(seeds)
        self._blueprint = Blueprint(scene, plugins, seeds[0], set or {})
        self._worlds: list[World] = []
        self._starts: dict[int, tuple[Bookmark, Callable[[], None]]] = {}
        for index, seed in enumerate(seeds):
            self._worlds.append(world := World(seed=seed, hz=self._blueprint.hz))
            with _naming(index, seed):
                self._set_up(index)()
            if index == 0 and len(seeds) > 1:
                _require_room(len(seeds), _BYTES_A_WORLD + world.snapshot().nbytes)

    def __len__(self) -> int:
        return len(self._worlds)

    def __iter__(self) -> Iterator[World]:
        return iter(self._worlds)

    @overload
    def __getitem__(self, index: int) -> World: ...
    @overload
    def __getitem__(self, index: slice) -> list[World]: ...
    def __getitem__(self, index: int | slice) -> World | list[World]:
        return self._worlds[index if isinstance(index, slice) else self._place(index)]

    def __repr__(self) -> str:
        return f"<{len(self):,} worlds>"

    def tick(
        self,
        n: int = 1,
        *,
        only: Sequence[int] | None = None,
        then: Callable[[World], object] | None = None,
    ) -> None:
        """Tick every world, or those at the indexes of `only`, `n` times; then call `then` on each.

        If one raises, the others still finish. A note on the error names the world and its seed.
        """
        if not is_whole(n, 0):
            World().tick(n)  # It has the words for that, and it is no one world's fault.
        chosen = self._worlds if only is None else self._chosen(only)
        if failures := tick_all(chosen, n, then):
            names = [
                _name(self._place(at if only is None else only[at]), chosen[at].seed)
                for at, _ in failures[:_FAILURES_NAMED]
            ]
            error = failures[0][1]
            error.add_note(f"in {names[0]}")
            if len(failures) > 1:
                error.add_note(f"{len(failures) - 1:,} more failed, such as {'; '.join(names[1:])}")
            raise error

    def reset(self, index: int, seed: int) -> None:
        """Start one world again, as `load_scene` with this seed would. It stays the same object."""
        index, seed = self._place(index), _checked(seed)
        world, start = self._worlds[index], self._starts.get(index)
        with _naming(index, seed):
            if start and start[0].go_back(world, seed):
                start[1]()
            else:
                empty(world, seed, self._blueprint.hz)
                self._set_up(index)()

    def _new_world(self, seed: int) -> World:
        """One more of the same scene, which is not among these."""
        self._blueprint.set_up(world := World(seed=seed, hz=self._blueprint.hz))()
        return world

    def _set_up(self, index: int) -> Callable[[], None]:
        self._starts.pop(index, None)
        populate = self._blueprint.set_up(world := self._worlds[index])
        self._starts[index] = Bookmark(world), populate
        return populate

    def _place(self, index: int) -> int:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no world {index}: they go from 0 to {len(self) - 1}")
        return operator.index(index) % len(self)

    def _chosen(self, indexes: Sequence[int]) -> list[World]:
        chosen = list(map(self._worlds.__getitem__, indexes))
        if len(set(map(id, chosen))) < len(chosen):
            raise ValueError("only names one world twice")
        return chosen


def _name(index: int, seed: int) -> str:
    return f"world {index}, with seed {seed}"


@contextmanager
def _naming(index: int, seed: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"in {_name(index, seed)}")
        raise


def _checked(seed: int) -> int:
    if not is_whole(seed, 0):
        raise InputError(f"a seed is a whole number, 0 or more, not {seed!r}")
    return int(seed)


def _listed(seeds: Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds has one for each world, as in seeds=range({seeds!r})")
    # It may have no end.
    listed = list(itertools.islice(seeds, _memory() // _BYTES_A_WORLD + 1))
    _require_room(len(listed), _BYTES_A_WORLD)
    if not listed:
        raise InputError("seeds is empty; give one for each world, as in seeds=range(256)")
    return list(map(_checked, listed))


def _require_room(count: int, size: int) -> None:
    if count * size > (memory := _memory()):
        raise InputError(
            f"too many worlds: each takes at least {size / 1e6:,.1f} MB, so no more than "
            f"{memory // size:,} fit in the {memory / 1e9:,.1f} GB of memory here"
        )


def _memory() -> int:
    """The machine's, in bytes, or the container's share."""
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return 1024 * kilobytes.value or 2**36
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        return min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory
