"""A grid's layer of whole numbers or bools: an array that warns when a write loses something.

It is in the core since the compiler, snapshots and saves all take it for a plain array.
"""

from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.errors import warn

# NumPy's functions that write round `__setitem__`: the name of the array, and the values' place.
_WRITERS: dict[Any, tuple[str, str, int]] = {
    np.putmask: ("a", "values", 2),
    np.place: ("arr", "vals", 2),
    np.fill_diagonal: ("a", "val", 1),
}


class Layer(np.ndarray[Any, np.dtype[Any]]):
    """Its rows, slices and copies are layers too. The results of arithmetic are not."""

    __slots__ = ()

    def __setitem__(self, key: Any, values: Any) -> None:
        _set_item(self, key, values)
        if type(values) is not int and type(values) is not self.dtype.type:
            _warn_of_loss(self, values)

    def fill(self, value: Any, /) -> None:
        super().fill(value)
        _warn_of_loss(self, value)

    def put(self, indices: Any, values: Any, mode: Any = "raise") -> None:
        super().put(indices, values, mode)
        _warn_of_loss(self, values)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *given: Any, **options: Any) -> Any:
        target, outputs = given[0], options.get("out", ())
        if options:
            options = {name: _plain(each) for name, each in options.items()}
        result = getattr(ufunc, method)(*map(_plain, given), **options)
        # Unlike `+=`, `np.add.at` casts whatever it is given.
        if method == "at" and type(target) is Layer and len(given) > 2:
            _warn_of_loss(target, given[2], is_operand=True)
        if len(outputs) > 1:
            pairs = zip(outputs, result, strict=True)
            return tuple(made if output is None else output for output, made in pairs)
        return outputs[0] if outputs else result

    def __array_function__(self, function: Any, kinds: Any, given: Any, named: Any) -> Any:
        result = super().__array_function__(function, kinds, given, named)
        if function in _WRITERS:
            array, values, place = _WRITERS[function]
            if type(target := given[0] if given else named[array]) is Layer:
                _warn_of_loss(target, given[place] if len(given) > place else named[values])
        return result

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


_set_item = np.ndarray.__setitem__


def as_layer(array: Array) -> Array:
    """One of fractions has nothing to warn of, and stays as it is."""
    return array.view(Layer) if array.dtype.kind in "biu" else array


def first_loss(dtype: np.dtype[Any], values: Any) -> tuple[Any, Any] | None:
    """The first of the values that an array of this type cannot hold, and what it would become."""
    if dtype.kind not in "biu":
        return None
    given = np.asarray(values)
    if given.dtype.kind not in "iufO" or np.can_cast(given.dtype, dtype):
        return None
    if dtype.kind == "b" and given.dtype.kind != "f":
        return None  # Whole numbers written to bools mean what they do in an `if`.
    with np.errstate(invalid="ignore"):
        kept = given.astype(dtype)
    lost = (np.trunc(given) if dtype.kind == "b" else kept) != given
    return (given[lost][0], kept[lost][0]) if np.any(lost) else None


def _warn_of_loss(layer: Array, values: Any, is_operand: bool = False) -> None:
    # An operand need not fit: -1 may be added to bytes. With no value in its text, a warning is
    # shown once for a line.
    if is_operand and (layer.dtype.kind not in "iu" or np.asarray(values).dtype.kind != "f"):
        return
    if first_loss(np.dtype(np.int64) if is_operand else layer.dtype, values):
        warn(
            f"this layer holds {layer.dtype}, so what is written to it loses its fraction, "
            "or does not fit; round the values first, or make it with add_layer(name, 0.0)"
        )


def _plain(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_plain, value))
    return value.view(np.ndarray) if type(value) is Layer else value
