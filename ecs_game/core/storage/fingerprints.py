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


def readings(pool: Pool, rows: Ints, ids: Ints, objects: Objects, cheaply: bool) -> list[Array]:
    """Copies of the values, as numbers. With `cheaply`, a plain component of many objects is 0."""
    if not pool.schema:
        values = [objects.held.get(entity, {}).get(pool.kind) for entity in ids.tolist()]
        prints = [0 if cheaply and _is_large(value) else _fingerprint(value) for value in values]
        return [np.array(prints, np.int64)]
    return [column[rows] for column in pool.columns.values()]


def fingerprints(pool: Pool, fields: list[Array]) -> Ints:
    """One for each entity, from its `readings`. The codes of symbols must still be as they were."""
    mixed = np.zeros(len(fields[0]), np.uint64)
    for name, values in zip(pool.columns or [""], fields, strict=True):
        if name in pool.symbols:
            values = _of_symbols(values, pool.symbols[name])
        if values.dtype.kind == "f":
            # One zero and one nan, whatever their bits.
            mixed ^= np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
        else:
            mixed ^= values.astype(np.int64, copy=False).view(np.uint64)
        # Each step can be undone, so a change to one number always changes the result.
        for _ in range(2):
            mixed *= _ODD
            mixed ^= mixed >> _HALF
    return mixed.view(np.int64)


def _of_symbols(codes: Array, symbols: Symbols) -> Array:
    """By their values, since the codes depend on the world's history."""
    if "prints" not in symbols.derived:
        if len(codes) < len(symbols.values):
            return np.array([_fingerprint(symbols.values[code]) for code in codes], np.int64)
        symbols.derived["prints"] = np.array(list(map(_fingerprint, symbols.values)), np.int64)
    prints: Array = symbols.derived["prints"][codes]
    return prints


def _fingerprint(value: object) -> int:
    text = describe(value).encode(errors="backslashreplace")
    return int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)


def _is_large(value: object) -> bool:
    (walk := Walk(Purpose.COMPARE)).start([value])
    return next(itertools.islice(walk, _FEW_OBJECTS, None), None) is not None
