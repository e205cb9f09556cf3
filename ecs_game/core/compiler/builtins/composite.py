"""Fast forms that are made of others: each picks one of the `recipes` to inline."""

import bisect
import enum
import itertools
import operator
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import operand
from ecs_game.core.compiler.builtins import (
    comparing,
    containers,
    dicts,
    iterators,
    lists,
    recipes,
    sequences,
)
from ecs_game.core.compiler.builtins.dicts import DICT, SET
from ecs_game.core.compiler.builtins.table import anything, constant, either, form, of
from ecs_game.core.compiler.facts import REORDERED
from ecs_game.core.compiler.types import Closure, Const, Type, Value, known

_NOTHING = known(None)
_ANY_DICT = either(DICT, containers.DICT)
_MOST_PAIRS = 1 << 20
"""So many are listed before the first is used."""


@form(list.sort, takes=(lists.LIST,))
def sort_with_key(
    b: Builder, function: Any, items: Value, /, *, key: Value, reverse: Value = known(False)
) -> Value | None:
    """Not if the key could look at the list, which Python empties while it sorts."""
    seen = [key.type]
    for kind in seen:
        if isinstance(kind, Closure):
            owner = next(call for call in b.calls if call.number == kind.owner)
            read = (owner.variables.get(name) for name in sorted(kind.step.captures))
            if owner.definition:
                return None
            seen += [each.type for each in read if each and each.type not in seen]
    is_seen = b.facts.root(items.type.site) in b.facts.sites_in(*seen)
    if is_seen or key.type.python_class not in (None, type(form), type(abs), types.Method):
        return None
    if isinstance(key.type, types.Object | types.Union) or reverse.type.python_class is not bool:
        return None
    return b.inline(recipes.sort_with_key, [items, key, reverse])


@form(semantics.unpack, takes=(iterators.is_walkable, anything, of(Const, int)))
def unpack_with_star(
    b: Builder, function: Any, items: Value, count: Value, star: Value
) -> Value | None:
    if sequences.is_display(items.type) and len(items.type.items) >= count.type.value - 1:
        every, start = types.items_of(items), star.type.value
        end = len(every) - (count.type.value - start - 1)
        middle = lists.new_list(b, every[start:end])
        return middle and types.struct(tuple, *every[:start], middle, *every[end:])
    after = known(count.type.value - star.type.value - 1)
    return b.inline(recipes.unpack_with_star, [items, star, after])


@form(semantics.ends_and_middle, takes=(lists.LIST,))
def ends_and_middle(
    b: Builder, function: Any, every: Value, before: Value, after: Value, middle: Value
) -> Value:
    size = b.length(every.only)
    b.guard(b.compare("sge", size, before.type.value + after.type.value))
    first = [sequences.item_at(b, every, operand(n)) for n in range(before.type.value)]
    last = [sequences.item_at(b, every, b.add(size, n)) for n in range(-after.type.value, 0)]
    return types.struct(tuple, *first, middle, *last)


@form(itertools.product, takes=(sequences.is_sequence,))
def product(b: Builder, function: Any, *given: Value, repeat: Value = known(1)) -> Value | None:
    if not all(sequences.is_sequence(each.type) for each in given):
        return None
    if type(times := constant(repeat)) is not int or len(given) * times != 2:
        return None
    return _listed(b, recipes.product, list(given * times))


@form(itertools.combinations, takes=(sequences.is_sequence, lambda kind: kind == Const(2)))
def combinations(b: Builder, function: Any, items: Value, size: Value, /) -> Value | None:
    return _listed(b, recipes.combinations, [items])


def _listed(b: Builder, recipe: Any, given: list[Value]) -> Value | None:
    """A list does for an iterator that goes straight to a `for`."""
    if b.consumer() is not iter:
        return None
    sizes = [b.intrinsic("smin", sequences.length(b, each), 2 * _MOST_PAIRS) for each in given]
    b.guard(b.compare("sle", b.mul(sizes[0], sizes[-1]), _MOST_PAIRS))
    return b.inline(recipe, given)


def _is_a_list_or_tuple(kind: Type) -> bool:
    return kind.python_class in (list, tuple)


@form(bisect.bisect_left, bisect.bisect_right, takes=(_is_a_list_or_tuple, comparing.is_comparable))
def place_in_order(b: Builder, function: Any, items: Value, item: Value, /) -> Value | None:
    return b.inline(getattr(recipes, function.__name__), [items, item])


# Enums, as the tuples of their members


def _is_an_enum(kind: Type) -> bool:
    is_usual = isinstance(kind, Const) and type(kind.value) is enum.EnumType
    return is_usual and 0 < len(kind.value) <= types.LONGEST_TUPLE  # type: ignore[attr-defined]


@form(iter, len, list, tuple, enumerate, reversed, takes=(_is_an_enum,))
def of_members(b: Builder, function: Any, kind: Value, /) -> Value:
    return b.apply(function, known(tuple(kind.type.value)))


# Dicts


def _is_a_view(kind: Type) -> bool:
    return types.is_virtual(kind, dicts.DictView)


@form(len, operator.truth, bool, takes=(_is_a_view,))
def size_of_view(b: Builder, function: Any, view: Value, /) -> Value:
    return b.apply(function, types.items_of(view)[1])


@form(operator.contains, takes=(_is_a_view, anything))
def is_in_view(b: Builder, function: Any, view: Value, item: Value) -> Value | None:
    method, table = types.items_of(view)
    if method.type.value is dict.values:
        if not all(map(comparing.is_comparable, (item.type, dicts.value_type(b, table)))):
            return None
        b.refuse_nan(item)
        return b.inline(recipes.is_among, [view, item])
    return b.apply(function, table, item) if method.type.value is dict.keys else None


def _are_pairs(kind: Type) -> bool:
    return kind.python_class is iterators.Zipped or kind.python_class is iterators.Numbered


@form(dict, dict.copy, takes=(either(_ANY_DICT, _are_pairs),))
def copy_dict(b: Builder, function: Any, source: Value, /) -> Value | None:
    made = dicts.display(b, dict)
    return made and _update(b, made, source, made)


@form(dict.update, operator.ior, takes=(DICT, either(_ANY_DICT, _are_pairs)))
def update_dict(b: Builder, function: Any, table: Value, other: Value, /) -> Value | None:
    return _update(b, table, other, table if function is operator.ior else _NOTHING)


def _update(b: Builder, table: Value, source: Value, result: Value) -> Value | None:
    recipe = recipes.update_dict if _ANY_DICT(source.type) else recipes.update_with_pairs
    return b.inline(recipe, [table, source, result])


@form(operator.or_, takes=(_ANY_DICT, _ANY_DICT))
def merge_dicts(b: Builder, function: Any, one: Value, other: Value) -> Value | None:
    made = dicts.display(b, dict)
    return made and b.inline(recipes.merge_dicts, [made, one, other])


@form(dict.setdefault, takes=(containers.DICT, containers.is_key))
def set_default(
    b: Builder, function: Any, table: Value, key: Value, default: Value = _NOTHING, /
) -> Value | None:
    return b.inline(recipes.set_default, [table, key, default])


@form(dict.pop, takes=(containers.DICT, containers.is_key))
def pop_key(
    b: Builder, function: Any, table: Value, key: Value, default: Value | None = None, /
) -> Value | None:
    if default:
        return b.inline(recipes.pop_key_or, [table, key, default])
    return b.inline(recipes.pop_key, [table, key])


# Sets. These give their items in another order than Python's, so none may show it.


@form(recipes.in_any_order, takes=(iterators.is_walkable,))
def in_any_order(b: Builder, function: Any, items: Value) -> Value:
    b.unordered.add(items)
    return iterators.cursor_of(b, iter, items)


def _reordered(b: Builder, made: Value | None) -> Value | None:
    if made:
        b.facts.give_trait(made.type.site, REORDERED)
    return made


@form(set, set.copy, takes=(SET,))
def copy_set(b: Builder, function: Any, items: Value, /) -> Value | None:
    made = _reordered(b, dicts.display(b, set))
    return made and b.inline(recipes.add_all, [made, items, made])


@form(set.update, operator.ior, takes=(SET, SET))
@form(set.update, takes=(SET, sequences.is_sequence))
def update_set(b: Builder, function: Any, items: Value, more: Value, /) -> Value | None:
    if SET(more.type):
        _reordered(b, items)
    return b.inline(recipes.add_all, [items, more, items if function is operator.ior else _NOTHING])


@form(set, takes=(of(types.Object, frozenset),))
def thaw(b: Builder, function: Any, items: Value, /) -> Value | None:
    """A set display of constants is a copy of a frozen set."""
    path = items.type.path
    if not (path and path[0] == "constant" and len(fixed := path[1].value) <= types.LONGEST_TUPLE):
        return None
    if not types.is_immutable(fixed):
        return None
    given = map(known, sorted(fixed, key=repr))
    return _reordered(b, dicts.display(b, semantics.make_set, *given))


@form(set.difference_update, operator.isub, takes=(SET, SET))
def discard_all(b: Builder, function: Any, items: Value, others: Value, /) -> Value | None:
    result = items if function is operator.isub else _NOTHING
    return b.inline(recipes.discard_all, [items, others, result])


_COMBINATIONS: dict[Any, Any] = {
    **dict.fromkeys([operator.or_, set.union], recipes.union),
    **dict.fromkeys([operator.and_, set.intersection], recipes.intersection),
    **dict.fromkeys([operator.sub, set.difference], recipes.difference),
    **dict.fromkeys([operator.xor, set.symmetric_difference], recipes.symmetric_difference),
}
_RELATIONS: dict[Any, Any] = {
    **dict.fromkeys([operator.le, set.issubset], recipes.is_subset),
    **dict.fromkeys([operator.ge, set.issuperset], recipes.is_superset),
    operator.eq: recipes.are_equal,
    operator.ne: recipes.are_unequal,
    set.isdisjoint: recipes.are_disjoint,
}


@form(*_COMBINATIONS, takes=(SET, SET))
def combine_sets(b: Builder, function: Any, one: Value, other: Value, /) -> Value | None:
    made = _reordered(b, dicts.display(b, set))
    return made and b.inline(_COMBINATIONS[function], [made, one, other])


@form(*_RELATIONS, takes=(SET, SET))
def relate_sets(b: Builder, function: Any, one: Value, other: Value, /) -> Value | None:
    return b.inline(_RELATIONS[function], [one, other])
