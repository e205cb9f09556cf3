"""Built-in functions and methods as the loops that they come to. `composite.py` inlines them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ecs_game.core.compiler import semantics


def in_any_order(items: Iterable[Any]) -> Iterator[Any]:
    return iter(items)


def sort_with_key(items: list[Any], key: Callable[[Any], Any], reverse: bool) -> None:
    semantics.sort_by(items, [key(each) for each in items], reverse)


def update_dict(table: dict[Any, Any], other: dict[Any, Any], result: Any) -> Any:
    for key, value in other.items():
        table[key] = value
    return result


def update_with_pairs(table: dict[Any, Any], pairs: Any, result: Any) -> Any:
    for key, value in pairs:
        table[key] = value
    return result


def merge_dicts(made: dict[Any, Any], one: dict[Any, Any], other: dict[Any, Any]) -> Any:
    update_dict(made, one, None)
    return update_dict(made, other, made)


def is_among(items: Iterable[Any], wanted: Any) -> bool:
    return any(each == wanted for each in items)


def set_default(table: dict[Any, Any], key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


def pop_key(table: dict[Any, Any], key: Any) -> Any:
    value = table[key]
    del table[key]
    return value


def pop_key_or(table: dict[Any, Any], key: Any, default: Any) -> Any:
    return pop_key(table, key) if key in table else default


def add_all(items: set[Any], more: Any, result: Any) -> Any:
    for item in in_any_order(more):
        items.add(item)
    return result


def discard_all(items: set[Any], others: set[Any], result: Any) -> Any:
    for item in list(in_any_order(others)):
        items.discard(item)
    return result


def union(made: set[Any], one: set[Any], other: set[Any]) -> Any:
    add_all(made, one, None)
    return add_all(made, other, made)


def intersection(made: set[Any], one: set[Any], other: set[Any]) -> Any:
    for item in in_any_order(one):
        if item in other:
            made.add(item)
    return made


def difference(made: set[Any], one: set[Any], other: set[Any]) -> Any:
    for item in in_any_order(one):
        if item not in other:
            made.add(item)
    return made


def symmetric_difference(made: set[Any], one: set[Any], other: set[Any]) -> Any:
    return difference(difference(made, one, other), other, one)


def is_subset(one: set[Any], other: set[Any]) -> bool:
    return all(item in other for item in in_any_order(one))


def is_superset(one: set[Any], other: set[Any]) -> bool:
    return is_subset(other, one)


def are_equal(one: set[Any], other: set[Any]) -> bool:
    return len(one) == len(other) and is_subset(one, other)


def are_unequal(one: set[Any], other: set[Any]) -> bool:
    return not are_equal(one, other)


def are_disjoint(one: set[Any], other: set[Any]) -> bool:
    return not any(item in other for item in in_any_order(one))


def unpack_with_star(items: Any, before: int, after: int) -> tuple[Any, ...]:
    every = list(items)
    return semantics.ends_and_middle(every, before, after, every[before : len(every) - after])


def bisect_right(items: Any, item: Any) -> int:
    low, high = 0, len(items)
    while low < high:
        if item < items[middle := (low + high) // 2]:
            high = middle
        else:
            low = middle + 1
    return low


def bisect_left(items: Any, item: Any) -> int:
    low, high = 0, len(items)
    while low < high:
        if items[middle := (low + high) // 2] < item:
            low = middle + 1
        else:
            high = middle
    return low


def product(one: Any, other: Any) -> Any:
    return [(x, y) for x in one for y in other]


def combinations(items: Any) -> Any:
    return [(items[i], items[j]) for i in range(len(items)) for j in range(i + 1, len(items))]
