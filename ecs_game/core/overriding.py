"""Keeping a subclass of World working when a method that it overrides gains a keyword."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

_LATER_KEYWORDS = {
    "add_system": {"last"},
    "add": {"seconds"},
    "query": {"shuffle", "having"},
    "rows": {"having"},
    "mask": {"having"},
    "table": {"having"},
}
"""Those that came after the method was released. Built-in plugins pass them to any world."""


def adapt_overrides(subclass: type, base: type) -> None:
    for name, later in _LATER_KEYWORDS.items():
        override, original = getattr(subclass, name), getattr(base, name)
        if override is original or not inspect.isfunction(override):
            continue
        code = inspect.unwrap(override).__code__
        unknown = later - set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        if unknown and not code.co_flags & inspect.CO_VARKEYWORDS:
            setattr(subclass, name, _adapted(name, override, original, unknown))


def _adapted(
    name: str, override: Callable[..., Any], original: Callable[..., Any], unknown: set[str]
) -> Callable[..., Any]:
    @functools.wraps(override)
    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        if unknown.isdisjoint(keywords):
            return override(self, *arguments, **keywords)
        if name != "add_system":
            # It could not pass the keyword on, and without that the call means something else.
            return original(self, *arguments, **keywords)
        # It has always been told of every system, so `last` waits for it to call the original.
        outer, self._withheld = self._withheld, {key: keywords.pop(key) for key in unknown}
        try:
            return override(self, *arguments, **keywords)
        finally:
            self._withheld = outer

    return call
