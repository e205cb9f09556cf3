"""Which frame each of many images shows, whatever mixture of sheets and animations they have."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_game import SymbolColumn
from ecs_game.drawing.pictures import Animation, Picture

_STILL = Animation(np.zeros(1, np.int32), 0.0)


class Coded(NamedTuple):
    """`values[code]` for each code. A single code stands for all."""

    values: Sequence[Any]
    codes: NDArray[Any]


def coded(given: Any) -> Coded:
    """One value, a list or array of them, or a column, with only the values that are in use."""
    if isinstance(given, SymbolColumn):
        given = Coded(given.values, given.codes)
    elif not isinstance(given, Coded):
        if not isinstance(given, list | tuple | np.ndarray):
            return Coded([given], np.array(0))
        places: dict[Any, int] = {}
        listed = given.tolist() if isinstance(given, np.ndarray) else given
        codes = np.array([places.setdefault(each, len(places)) for each in listed], int)
        return Coded(list(places), codes)
    values, codes = given
    if not codes.size:
        return Coded([], codes)
    low, high = int(codes.min()), int(codes.max())
    if low == high:
        return Coded([values[low]], np.broadcast_to(np.int32(0), codes.shape))
    between = range(low + 1, high)
    # Looking for a few is quicker than counting all.
    if len(between) < 8 and all((codes == code).any() for code in between):
        return Coded(values[low : high + 1], codes - low)
    used = np.bincount(codes) > 0
    renumbered = (used.cumsum(dtype=np.int32) - 1).take(codes)
    return Coded([values[code] for code in np.flatnonzero(used)], renumbered)


def frames_shown(
    pictures: Coded,
    frame: NDArray[Any],
    animations: Coded,
    ticks: NDArray[Any],
    hz: float,
    loop: NDArray[Any],
) -> NDArray[Any]:
    """An animation's frame after so many ticks, and `frame` where there is no animation."""
    if not any(animations.values):
        return _checked(pictures, frame)
    names = len(animations.values)
    pairs = [(picture, name) for picture in pictures.values for name in animations.values]
    if len(pictures.values) > 1:
        pairs_used, codes = coded(Coded(pairs, pictures.codes * names + animations.codes))
    else:
        pairs_used, codes = pairs, animations.codes if names > 1 else np.array(0)
    played = [picture.animation(name) if name else _STILL for picture, name in pairs_used]
    lengths = np.array([len(each.frames) for each in played], float)

    def each_ones(values: Sequence[Any] | NDArray[Any]) -> Any:
        table = np.asarray(values)
        return table[0] if (table == table[0]).all() else table.take(codes)

    looping = loop & ~each_ones([each.ends for each in played])
    step = step_at(
        ticks, each_ones([each.rate / hz for each in played]), each_ones(lengths), looping
    )
    places = np.broadcast_to(step, np.broadcast_shapes(step.shape, codes.shape)).astype(np.intp)
    places += each_ones((lengths.cumsum() - lengths).astype(np.int32))
    shown = np.concatenate([each.frames for each in played], dtype=np.float32).take(places)
    if all(animations.values):
        return np.asarray(shown)
    return _checked(
        pictures, np.where(each_ones([each is _STILL for each in played]), frame, shown)
    )


def step_at(ticks: Any, rate: Any, length: Any, loop: Any) -> NDArray[Any]:
    """The step of an animation that takes `rate` steps a tick, so many ticks from its start."""
    # In place, since making a large array takes longer than filling it.
    step = np.empty(np.broadcast_shapes(*map(np.shape, (ticks, rate, length, loop))))
    np.multiply(ticks, rate, out=step)
    step += 1e-6  # Or 3 ticks at a third of a step each could come to 0.99999.
    np.floor(step, out=step)
    if np.any(loop):
        laps = np.divide(step, length, out=np.empty_like(step))  # A tenth of the time of %.
        np.floor(laps, out=laps)
        laps *= length if np.all(loop) else length * loop
        step -= laps
    return step if np.all(loop) else step.clip(0, length - 1, out=step)


def _checked(pictures: Coded, frame: NDArray[Any]) -> NDArray[Any]:
    every: Sequence[Picture] = pictures.values
    if frame.size and not 0 <= frame.min() <= frame.max() < min(len(each.boxes) for each in every):
        frames, codes = np.broadcast_arrays(frame, pictures.codes)
        for code, picture in enumerate(every):
            picture.require_frames(frames[codes == code].min(), frames[codes == code].max())
    return frame
