"""Random streams: one for each name, so that one system's draws never move another's."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

import numpy as np

from ecs_game.core.arrays import Array, Ints

_NUMBERS = frozenset({int, float, np.float64})


class _Seeds(np.random.SeedSequence):
    def spawn(self, n_children: int) -> NoReturn:
        # NumPy counts the children outside the generator's state, so a restore could not rewind it.
        raise TypeError(
            "world.rng cannot spawn; use np.random.default_rng(world.rng.integers(2**63))"
        )


class Generator(np.random.Generator):
    """NumPy's draws, scaled here by a multiply and then an add.

    On Apple silicon NumPy fuses the two, which rounds otherwise. It still refuses bad arguments.
    """

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if size is None and type(low) in _NUMBERS and type(high) in _NUMBERS:
            if 0 < (span := float(high) - float(low)) < math.inf:
                return float(low) + span * self.random()
        else:
            least = np.asarray(low, float)
            spans = np.asarray(high, float) - least
            if np.isfinite(spans).all() and not np.signbit(spans).any():
                return _scaled(self.random, least, spans, size)
        return super().uniform(low, high, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if size is None and type(loc) in _NUMBERS and type(scale) in _NUMBERS:
            if scale > 0:
                return float(loc) + float(scale) * self.standard_normal()
        elif not np.signbit(scales := np.asarray(scale, float)).any():
            return _scaled(self.standard_normal, np.asarray(loc, float), scales, size)
        return super().normal(loc, scale, size)


def _scaled(draw: Callable[[Any], Any], offset: Array, scale: Array, size: Any) -> Any:
    shape = np.broadcast(offset, scale).shape
    if size is None and not shape:
        return float(offset) + float(scale) * draw(None)
    if size is not None and shape:
        np.broadcast_to(np.broadcast_to(0, shape), size)  # Raises before anything is drawn.
    draws = draw(shape if size is None else size)
    draws *= scale
    draws += offset
    return draws


def new_stream(seed: int, name: str) -> np.random.Generator:
    key = int.from_bytes(hashlib.sha256(name.encode(errors="backslashreplace")).digest()[:16])
    return Generator(np.random.PCG64(_Seeds(seed, spawn_key=(key,))))


def shuffled(rows: Ints, stream: np.random.Generator) -> Ints:
    """The order of `query(shuffle=True)`. It depends only on the stream and on how many rows."""
    order = rows.copy()
    stream.shuffle(order)
    return order


class Streams:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._streams: dict[str, np.random.Generator] = {}
        self._unused: dict[str, Mapping[str, Any]] = {}

    def __getitem__(self, name: str) -> np.random.Generator:
        if name not in self._streams:
            stream = new_stream(self.seed, name)
            self._unused[name], self._streams[name] = stream.bit_generator.state, stream
        return self._streams[name]

    def items(self) -> Iterable[tuple[str, np.random.Generator]]:
        return self._streams.items()

    def capture(self) -> dict[str, Mapping[str, Any]]:
        """The state of each stream that has been drawn from."""
        states = {name: stream.bit_generator.state for name, stream in self._streams.items()}
        return {name: state for name, state in states.items() if state != self._unused[name]}

    def restore(self, seed: int, states: Mapping[str, Mapping[str, Any]]) -> None:
        if seed != self.seed:
            self.seed = seed
            self._unused = {
                name: new_stream(seed, name).bit_generator.state for name in self._unused
            }
        # In place, since a plugin may have kept its generator.
        for name in {*self._streams, *states}:
            self[name].bit_generator.state = states.get(name) or self._unused[name]
