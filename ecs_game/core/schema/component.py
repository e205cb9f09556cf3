"""The decorators that put a class's fields in columns."""

import dataclasses
import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, dataclass_transform, overload

from ecs_game.core.errors import warn
from ecs_game.core.schema.fields import Field, make_field
from ecs_game.core.schema.hints import hint_of, without_numpy
from ecs_game.core.schema.views import make_view_class

T = TypeVar("T")

_RESERVED = ("_cells", "_count", "_row", "_schema")
"""What views and batches keep beside a class's fields."""
_CONSTANT = (dataclasses.MISSING, bool, int, float, str, tuple, frozenset)
"""Default factories that always give the same."""


@dataclasses.dataclass(eq=False)
class Schema:
    """What the engine knows about a class decorated with `@component` or `@event`."""

    kind: type[Any]
    fields: tuple[Field, ...]
    requires: tuple[type, ...]
    excludes: tuple[type, ...]
    frozen: bool
    post_init: Callable[..., None] | None
    hints: dict[str, Any] = dataclasses.field(default_factory=dict)
    """Each field's type, with its `Annotated` notes."""

    @functools.cached_property
    def view_class(self) -> type[Any]:
        return make_view_class(self.kind, self.fields)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)

    @functools.cached_property
    def factories(self) -> frozenset[str]:
        return factory_fields(self.kind)

    def values_of(self, instance: object) -> list[Any]:
        """The instance's values, checked again: it may have changed since it was made."""
        return [field.check(getattr(instance, field.name)) for field in self.fields]

    def build(self, checked: Iterable[object]) -> Any:
        """An instance from values that need no checking."""
        instance = object.__new__(self.kind)
        instance.__dict__.update(zip(self.names, checked, strict=True))
        return instance


def schema_of(kind: type) -> Schema | None:
    """The schema of a column class, or None for a plain one."""
    schema: Schema | None = kind.__dict__.get("__schema__")
    return schema


def factory_fields(kind: type) -> frozenset[str]:
    """The fields whose default may differ from one instance to the next."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return frozenset(field.name for field in fields if field.default_factory not in _CONSTANT)


def require_class(kind: object) -> None:
    if not isinstance(kind, type):
        example = type(kind).__name__ if dataclasses.is_dataclass(kind) else "Health"
        raise TypeError(f"expected a class, such as {example}, not the value {kind!r}")


def require_instance(value: object, role: str) -> None:
    if isinstance(value, type):
        raise TypeError(
            f"the class {value.__name__} was given as {role}; "
            f"pass an instance: {value.__name__}(...)"
        )
    if type(value).__module__ in ("builtins", "numpy"):
        raise TypeError(f"{role} is an instance of a dataclass, not a {type(value).__name__}")


@overload
def component(kind: type[T], /) -> type[T]: ...
@overload
def component(
    *, requires: Iterable[type] = (), excludes: Iterable[type] = ()
) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(dataclasses.field,))
def component(
    kind: type[T] | None = None, /, *, requires: Iterable[type] = (), excludes: Iterable[type] = ()
) -> type[T] | Callable[[type[T]], type[T]]:
    """Like `@dataclass`, but a world keeps the fields in NumPy columns.

    `requires` are added with their defaults where an entity lacks them. `excludes` can never be on
    the same entity. A `__post_init__` runs once for each entity of a batch, unless the class also
    has a `__post_batch__`, which runs once with an array in each field.
    """
    scope = dict(sys._getframe(1).f_locals)
    brought, forbidden = _classes(requires), _classes(excludes)

    def decorate(kind: type[T]) -> type[T]:
        return _declare(kind, scope, brought, forbidden, frozen=False)

    return decorate if kind is None else decorate(kind)


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def event(kind: type[T], /) -> type[T]:
    """Like `@dataclass(frozen=True)`, but the event can also be sent and read in batches."""
    return _declare(kind, dict(sys._getframe(1).f_locals), (), (), frozen=True)


def _classes(kinds: Iterable[type] | type) -> tuple[type, ...]:
    listed = (kinds,) if isinstance(kinds, type) else tuple(kinds)
    for kind in listed:
        require_class(kind)
    return listed


def _declare(
    declared_class: type[T],
    scope: dict[str, Any],
    requires: tuple[type, ...],
    excludes: tuple[type, ...],
    frozen: bool,
) -> type[T]:
    kind: Any = declared_class
    if "__dataclass_fields__" in vars(kind):
        raise TypeError(f"{kind.__name__}: use @component or @event in place of @dataclass")
    for base in kind.__mro__[:-1]:
        if base.__module__ in ("builtins", "collections"):
            raise TypeError(
                f"{kind.__name__} extends {base.__name__}, whose contents no column can hold; "
                "use a plain @dataclass"
            )
    if "__post_init__" in vars(kind):
        post_init = kind.__post_init__
    else:
        inherited = getattr(kind, "__schema__", None)
        post_init = inherited.post_init if inherited else getattr(kind, "__post_init__", None)

    def check_fields(self: Any, *init_vars: object) -> None:
        values = self.__dict__
        if post_init:
            for name, check, default in checks:
                # A default may be a marker that __post_init__ replaces.
                if values[name] is not default:
                    values[name] = check(values[name])
            post_init(self, *init_vars)
            if len(values) > len(checks) and type(self) is kind:
                _warn_of_attributes(self)
        for name, check, _ in checks:
            values[name] = check(values[name])

    kind.__post_init__ = check_fields
    dataclasses.dataclass(frozen=frozen)(kind)
    hints, fields, checks = {}, [], []
    for declared in dataclasses.fields(kind):
        if not declared.init:
            raise TypeError(f"{kind.__name__}.{declared.name}: a column cannot have init=False")
        if declared.name in _RESERVED:
            raise TypeError(f"{kind.__name__}.{declared.name}: the engine uses that name")
        hints[declared.name] = _column_hint(kind, declared.name, scope)
        field = make_field(kind, declared.name, hints[declared.name])
        fields.append(field)
        checks.append((field.name, field.check, declared.default))
        setattr(kind, field.name, field)
    kind.__schema__ = Schema(kind, tuple(fields), requires, excludes, frozen, post_init, hints)
    _keep_columns_from_subclasses(kind)
    return declared_class


def _column_hint(kind: type, name: str, scope: dict[str, Any]) -> Any:
    try:
        return without_numpy(hint_of(kind, name, scope))
    except NameError as error:
        raise TypeError(
            f"{kind.__name__}.{name}: a column's type is needed when the class is defined, but "
            f"{error.name} is not known yet; define it above, or import it outside TYPE_CHECKING"
        ) from None


def _warn_of_attributes(instance: Any) -> None:
    kind = type(instance)
    if not kind.__schema__.frozen:
        name = next(name for name in vars(instance) if name not in kind.__schema__.names)
        warn(
            f"{kind.__name__}.{name} is not a field, so a world will not keep it; declare it as "
            "one, or use a plain @dataclass"
        )


@dataclasses.dataclass(frozen=True)
class _NoColumn:
    name: str

    def __repr__(self) -> str:
        return self.name


def _keep_columns_from_subclasses(kind: Any) -> None:
    """Or `Waypoint.x` would be `Position.x`, a column in which no Waypoint has a value."""
    own = vars(kind).get("__init_subclass__")

    def init_subclass(subclass: Any, /, **options: Any) -> None:
        if own:
            own.__get__(None, subclass)(**options)
        else:
            super(kind, subclass).__init_subclass__(**options)
        for name in kind.__schema__.names:
            if isinstance(getattr(subclass, name), Field):
                default = kind.__dataclass_fields__[name].default
                if default is dataclasses.MISSING or name not in subclass.__annotations__:
                    default = _NoColumn(f"{subclass.__name__}.{name}")
                setattr(subclass, name, default)

    kind.__init_subclass__ = classmethod(init_subclass)
