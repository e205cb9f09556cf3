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
    if codes.size and (only := codes.min()) == codes.max():
        return Coded([values[only]], np.broadcast_to(0, codes.shape))
    used = np.bincount(codes) > 0
    return Coded([values[code] for code in np.flatnonzero(used)], (used.cumsum() - 1).take(codes))


def frames_shown(
    pictures: Coded,
    frame: NDArray[Any],
    animations: Coded,
    seconds: NDArray[Any],
    loop: NDArray[Any],
) -> NDArray[Any]:
    """An animation's frame after so many seconds, and `frame` where there is no animation."""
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
    step = step_at(seconds * each_ones([each.rate for each in played]), each_ones(lengths), looping)
    step = (step + each_ones(lengths.cumsum() - lengths)).astype(np.intp)
    shown = np.concatenate([each.frames for each in played], dtype=np.float32).take(step)
    if all(animations.values):
        return np.asarray(shown)
    return _checked(
        pictures, np.where(each_ones([each is _STILL for each in played]), frame, shown)
    )


def step_at(elapsed: Any, length: Any, loop: Any) -> Any:
    """The step of an animation, `elapsed` steps from its start."""
    # The allowance keeps 3 ticks at 30 a second, played at 10, from being 0.99999 of a step.
    step = np.floor(elapsed + 1e-6)
    if np.any(loop):
        wrapped = step - np.floor(step / length) * length  # A tenth of the time of %.
        if np.all(loop):
            return wrapped
        step = np.where(loop, wrapped, step)
    return np.clip(step, 0, length - 1)


def _checked(pictures: Coded, frame: NDArray[Any]) -> NDArray[Any]:
    every: Sequence[Picture] = pictures.values
    if frame.size and not 0 <= frame.min() <= frame.max() < min(len(each.boxes) for each in every):
        frames, codes = np.broadcast_arrays(frame, pictures.codes)
        for code, picture in enumerate(every):
            picture.require_frames(frames[codes == code].min(), frames[codes == code].max())
    return frame
