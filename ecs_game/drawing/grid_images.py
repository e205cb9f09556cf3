"""A 2-D array made ready for the GPU, once for each change to it."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_game.drawing.colours import Colour, Rgba, as_words, from_numbers
from ecs_game.drawing.pictures import LONGEST_SIDE, Picture

_SHADES = 256
_MOST_GRIDS, _MOST_BYTES = 256, 1 << 30


class _Known(NamedTuple):
    given: Sequence[NDArray[Any]]
    copies: list[NDArray[Any]]
    made: NDArray[Any]


_KNOWN: OrderedDict[Hashable, _Known] = OrderedDict()


def made_once(
    key: Hashable, make: Callable[..., NDArray[Any]], *sources: NDArray[Any]
) -> NDArray[Any]:
    """`make(*sources)`, or the very array that it gave for this key if they are as they were."""
    known = _KNOWN.pop(key, None)
    if known and all(map(_same, known.given, known.copies, sources)):
        made, copies = known.made, known.copies
    else:
        if not 0 < min(sources[0].shape[:2]) <= max(sources[0].shape[:2]) <= LONGEST_SIDE:
            raise ValueError(f"a grid has 1 to {LONGEST_SIDE} cells each way: {sources[0].shape}")
        made = np.ascontiguousarray(make(*sources)).view()
        made.flags.writeable = False
        copies = [each.copy() for each in sources]
        size = sum(each.made.nbytes + each.copies[0].nbytes for each in _KNOWN.values())
        while len(_KNOWN) >= _MOST_GRIDS or size > _MOST_BYTES:
            _, oldest = _KNOWN.popitem(last=False)
            size -= oldest.made.nbytes + oldest.copies[0].nbytes
    _KNOWN[key] = _Known(sources, copies, made)
    return made


def _same(given: NDArray[Any], old: NDArray[Any], new: NDArray[Any]) -> bool:
    if new is given and not new.flags.writeable:
        return True
    if (old.shape, old.dtype) != (new.shape, new.dtype):
        return False
    # By their bits, or a NaN would always count as a change.
    bits = f"u{new.itemsize}" if new.dtype.kind == "f" and new.itemsize <= 8 else new.dtype
    return np.array_equal(old.view(bits), new.view(bits))


def coloured(
    palette: tuple[Colour, ...] | None, between: tuple[float, float] | None, cells: NDArray[Any]
) -> Rgba:
    if palette is None:
        if cells.ndim != 3:
            raise ValueError("a grid needs a palette, or colours as [y, x, 3 or 4 channels]")
        return from_numbers(cells)
    if cells.ndim != 2 or cells.dtype.kind not in "fiub" or not palette:
        raise ValueError("a palette lists colours, for a grid of numbers as [y, x]")
    words = as_words(palette)
    if between is None and cells.dtype.kind != "f":
        if not 0 <= cells.min() <= cells.max() < len(words):
            raise ValueError(
                f"the grid holds {cells.min():d} to {cells.max():d}, but the palette has colours "
                f"for 0 to {len(words) - 1}; between=(low, high) spreads it over other values"
            )
        return words.take(cells)[..., None].view(np.uint8)
    finite = np.isfinite(cells)
    low, high = between or _extremes(cells[finite])
    with np.errstate(all="ignore"):
        shade = (cells - np.float64(low)) * ((_SHADES - 1) / ((high - low) or 1)) + 0.5
    shade = np.where(finite, shade.clip(0, _SHADES - 1), _SHADES).astype(np.intp)
    return _gradient(words).take(shade)[..., None].view(np.uint8)


def _extremes(values: NDArray[Any]) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if values.size else (0, 1)


def _gradient(words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Evenly through these colours, and then one more, which is transparent."""
    places = np.linspace(0, len(words) - 1, _SHADES)
    shades = np.zeros((_SHADES + 1, 4), np.uint8)
    for channel, stops in enumerate(words.view(np.uint8).reshape(-1, 4).T):
        shades[:-1, channel] = np.interp(places, np.arange(len(words)), stops).round()
    return shades.view(np.uint32).ravel()


def tiled(picture: Picture, frames: NDArray[Any], flips: NDArray[Any]) -> NDArray[np.int32]:
    """Each cell's frame times 8, plus its flips. An empty cell is negative."""
    if frames.ndim != 2 or frames.dtype.kind not in "iu":
        raise ValueError("tiles are whole numbers as [y, x]: frames of the sheet, or -1 for none")
    if flips.dtype.kind not in "iu" or flips.shape not in ((), frames.shape):
        raise ValueError("flips are whole numbers from 0 to 7, one for each tile")
    picture.require_frames(0, max(frames.max(), 0))
    empty = frames < 0
    return np.where(empty, -1, frames.astype(np.int32) << 3 | flips.astype(np.int32) & 7)
