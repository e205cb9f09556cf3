"""A 64-bit fingerprint of each entity's component, by which `changed` sees a write of any kind."""

import hashlib
import itertools

import numpy as np

from ecs_game.core.arrays import Array, Ints
from ecs_game.core.schema.symbols import Symbols
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.pool import Pool
from ecs_game.core.values.walk import Purpose, Walk
from ecs_game.core.values.wording import describe

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_FEW_OBJECTS = 64


def fingerprints(
    pool: Pool, rows: Ints, ids: Ints, objects: Objects, cheaply: bool = False
) -> Ints:
    """They go by values alone. With `cheaply`, a plain component of many objects gets 0."""
    if not pool.schema:
        values = [objects.held.get(entity, {}).get(pool.kind) for entity in ids.tolist()]
        prints = [0 if cheaply and _is_large(value) else _fingerprint(value) for value in values]
        return np.array(prints, np.int64)
    mixed = np.zeros(len(rows), np.uint64)
    for name, column in pool.columns.items():
        # Each step can be undone, so a change to one number always changes the result.
        mixed ^= _bits(column[rows], pool.symbols.get(name)).view(np.uint64)
        for _ in range(2):
            mixed *= _ODD
            mixed ^= mixed >> _HALF
    return mixed.view(np.int64)


def _bits(values: Array, symbols: Symbols | None) -> Array:
    if symbols:
        if "prints" not in symbols.derived:
            if len(values) < len(symbols.values):
                return np.array([_fingerprint(symbols.values[code]) for code in values], np.int64)
            symbols.derived["prints"] = np.array(list(map(_fingerprint, symbols.values)), np.int64)
        prints: Array = symbols.derived["prints"][values]
        return prints
    if values.dtype.kind != "f":
        return values.astype(np.int64, copy=False)
    # One zero and one nan, whatever their bits.
    values[np.isnan(values)] = np.nan
    return values + 0.0


def _fingerprint(value: object) -> int:
    text = describe(value).encode(errors="backslashreplace")
    return int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)


def _is_large(value: object) -> bool:
    (walk := Walk(Purpose.COMPARE)).start([value])
    return next(itertools.islice(walk, _FEW_OBJECTS, None), None) is not None
