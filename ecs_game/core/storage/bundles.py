"""A combination of classes that `spawn` has accepted, so that next time only values are checked.

Its two functions are made from source text, which spares a spawn every loop and most calls.
"""

import functools
import math
from collections.abc import Callable, Container
from typing import Any, TypeAlias

from ecs_game.core.schema.fields import Field, NumberField
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.table import Table

Checked: TypeAlias = tuple[Any, ...]
"""What `write` needs. The first item says whether a plain object may be another entity's."""
Shape: TypeAlias = tuple[tuple[tuple[str, str], ...] | None, ...]
"""For each class, None if it is plain, or else each field's name and `_usual` test."""


class Bundle:
    __slots__ = ("bits", "brought", "check", "plain", "pools", "write")

    check: Callable[["Bundle", tuple[object, ...], Objects, Container[int]], Checked]
    """The last argument holds the ids of the objects that queued changes have been given."""
    write: Callable[[Table, Objects, int, Checked], None]
    """Fills a new row."""

    def __init__(self, pools: tuple[Pool, ...], given: int) -> None:
        self.pools, self.bits = pools, 0
        self.brought = tuple(pool.kind for pool in pools[given:])
        """The classes whose defaults follow the given components."""
        self.plain = tuple((place, p.kind) for place, p in enumerate(pools) if not p.schema)
        shape = []
        for pool in pools:
            self.bits |= pool.bits
            shape.append(tuple(map(_usual, pool.fields)) if pool.schema else None)
        self.check, self.write = _functions(tuple(shape))


def _usual(field: Field) -> tuple[str, str]:
    """The field's name, and a test that `{0}` is a value which it keeps as it is."""
    if isinstance(field, NumberField) and {type(field.low), type(field.high)} <= {int, float}:
        kind = field.python_type.__name__
        return field.name, f"type({{0}}) is {kind} and {field.low} <= {{0}} <= {field.high}"
    return field.name, "False"


_SOURCE = """
def check(bundle, components, objects, queued):
    [{components}] = components
    {checks}
    return {doubts}, bundle, {values}

def write(table, objects, row, checked):
    _, bundle, {values} = checked
    [{pools}] = bundle.pools
    table.bits_at[row] = bundle.bits
    {writes}
"""


@functools.lru_cache(maxsize=1024)
def _functions(shape: Shape) -> tuple[Any, Any]:
    pools = components = values = ""
    checks, doubts, writes, held, owned = [], [], [], [], []
    for place, fields in enumerate(shape):
        pool, component = f"pool_{place}", f"component_{place}"
        pools, components = f"{pools}{pool}, ", f"{components}{component}, "
        writes += [f"{pool}.present[row] = True", f"{pool}.version += 1"]
        if fields is None:
            page, spot = f"page_{place}", f"spot_{place}"
            values += f"{component}, {page}, {spot}, "
            checks.append(f"{page}, {spot} = objects.owners.cell({component})")
            doubts.append(f"{page}[{spot}] in objects.held or queued and id({component}) in queued")
            owned.append(f"{page}[{spot}] = entity")
            held.append(f"{pool}.kind: {component}")
            continue
        held.append(f"{pool}.kind: objects.view({pool}, row)")
        for index, (name, is_usual) in enumerate(fields):
            value, field = f"value_{place}_{index}", f"bundle.pools[{place}].fields[{index}]"
            values += f"{value}, "
            checks.append(f"{value} = {component}.{name}")
            checks.append(f"if not ({is_usual.format(value)}): {value} = {field}.check({value})")
            writes.append(f"{pool}.writers[{index}][row] = {value}")
    if owned:
        writes += ["entity = table.id_at[row]", *owned, "table.is_entered[row] = True"]
        writes.append(f"objects.hold(entity, {{{', '.join(held)}}})")
    source = _SOURCE.format(
        pools=pools,
        components=components,
        values=values,
        doubts=" or ".join(doubts) or False,
        checks="\n    ".join(checks),
        writes="\n    ".join(writes),
    )
    names: dict[str, Any] = {"inf": math.inf}
    exec(compile(source, "<spawning>", "exec"), names)
    return names["check"], names["write"]
