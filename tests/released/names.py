"""Describing a public name, and finding what a later description has broken."""

import dataclasses
import inspect
from enum import Enum
from inspect import Parameter
from typing import NamedTuple


def describe(value):
    if not inspect.isclass(value):
        return {"parameters": _parameters(value)} if callable(value) else {}
    if issubclass(value, Enum):
        members = {name: member.value for name, member in value.__members__.items()}
        return {"bases": _bases(value), "members": members}
    if issubclass(value, Exception):
        return {"bases": _bases(value)}
    found = {"parameters": _parameters(value)}
    if dataclasses.is_dataclass(value):
        found["fields"] = [field.name for field in dataclasses.fields(value)]
    if issubclass(value, tuple):
        found["unpacks"] = list(value._fields)
    return found


def breaks(old, new):
    """Each way in which code written for `old` would fail, or mean something else, with `new`."""
    if lost := old.keys() - new.keys():
        return [f"it no longer has {', '.join(sorted(lost))}"]
    found = [f"it is not a {base}" for base in old.get("bases", ()) if base not in new["bases"]]
    for name, value in old.get("members", {}).items():
        if (name, value) not in new["members"].items():
            found.append(f"{name} is not {value!r}")
    if "fields" in old and new["fields"][: len(old["fields"])] != old["fields"]:
        found.append(f"its fields do not start with {old['fields']}")
    if "unpacks" in old and new["unpacks"] != old["unpacks"]:
        found.append(f"it does not unpack as {old['unpacks']}")
    if "parameters" in old:
        found += _broken_calls(_parsed(old["parameters"]), _parsed(new["parameters"]))
    return found


def _bases(kind):
    return [base.__name__ for base in kind.__mro__[1:-1] if base.__name__ != "ReprEnum"]


class _Spelt(str):
    __repr__ = str.__str__


def _parameters(function):
    """As in a `def`, without annotations: `["kind", "/", "*", "without=()"]`."""
    bare = [
        each.replace(annotation=Parameter.empty, default=_default(each.default))
        for each in inspect.signature(function).parameters.values()
    ]
    # A comma within a default is written as a semicolon, so that this splits between parameters.
    return [each for each in str(inspect.Signature(bare))[1:-1].split(", ") if each]


def _default(value):
    if value is Parameter.empty:
        return value
    if isinstance(value, Enum):
        return _Spelt(f"{type(value).__name__}.{value.name}")
    return _Spelt("..." if repr(value).startswith("<") else repr(value).replace(",", ";"))


class _Signature(NamedTuple):
    by_place: list
    by_name: set
    defaults: dict
    """None for a parameter that must be given."""
    stars: set


def _parsed(parameters):
    found, named_only = _Signature([], set(), {}, set()), False
    for each in parameters:
        name, _, default = each.partition("=")
        if name == "/":
            found.by_name.clear()
        elif name.startswith("*"):
            named_only = True
            if name != "*":
                found.stars.add("*" * name.count("*"))
        else:
            found.by_name.add(name)
            found.defaults[name] = default or None
            if not named_only:
                found.by_place.append(name)
    return found


def _broken_calls(old, new):
    for stars in old.stars - new.stars:
        yield f"it no longer takes {stars}arguments"
    if "*" in old.stars and len(new.by_place) > len(old.by_place):
        yield f"{new.by_place[-1]} would swallow one of the *arguments"
    if "**" in old.stars and new.by_name - old.by_name:
        yield f"{sorted(new.by_name - old.by_name)} would swallow one of the **arguments"
    at_its_place = dict(zip(old.by_place, new.by_place, strict=False))
    kept = set()
    for name, default in old.defaults.items():
        kept.add(now := at_its_place.get(name) if name in old.by_place else name)
        if now is None or (name in old.by_name and (now != name or name not in new.by_name)):
            yield f"{name} cannot be passed as it was"
        elif default is not None and new.defaults[now] != default:
            yield f"the default of {name} was {default}, and is {new.defaults[now]}"
    for name, default in new.defaults.items():
        if name not in kept and default is None:
            yield f"{name} is new, and has no default"
