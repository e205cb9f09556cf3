"""The JSON documents in a save, as docs/save-format.md gives them. Reading checks against these."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from ecs_game.saves import limits

FORMAT = "ecs-game save"

Whole: TypeAlias = Annotated[int, Meta(ge=0, le=2**62)]
Value: TypeAlias = Any
"""A value as `encoding.py` writes it."""
Hex128: TypeAlias = Annotated[str, Meta(pattern="^[0-9a-f]{32}$")]
ColumnType: TypeAlias = Literal["float", "int", "optional int", "bool", "choice"]


class Record(Struct, forbid_unknown_fields=True):
    """An unknown key is an error, since loading must never drop anything."""


class Scene(Record):
    name: str
    title: str
    prefabs: dict[str, Any] | None = None
    folder: str | None = None
    """From the save's own, for images and sounds. None for a built-in scene."""
    default_limit: bool = False


class Class(Record):
    name: str
    owner: str
    fields: list[str]


class Header(Record):
    format: str
    version: int
    engine: str
    classes: dict[str, Class]
    has_run: bool
    scene: Scene | None = None
    platforms: list[dict[str, str]] | None = None
    """Each that has played a part of the run."""


class Plugin(Record):
    name: str
    source: Literal["engine", "installed", "user"]
    file: str | None = None
    origin: list[str] | None = None


class System(Record):
    name: str
    plugin: str


class Hook(Record):
    role: Literal["interceptor", "condition", "replacement"]
    of: str
    name: str
    plugin: str


class Setup(Record):
    plugins: list[Plugin]
    systems: list[System]
    removed_systems: list[str]
    hooks: list[Hook] | None = None


class Column(Record):
    type: ColumnType
    offset: Whole
    choices: list[Value] | None = None


class Table(Record):
    """Values of one class: either a column for each field, or an object for each value."""

    count: Annotated[int, Meta(ge=0, le=limits.EVENTS)]
    columns: dict[str, Column] | None = None
    objects: list[Value] | None = None


class Ids(Record):
    count: Annotated[int, Meta(ge=0, le=limits.ENTITIES)]
    offset: Whole


class Components(Record):
    entities: Ids
    values: Table


class Events(Record):
    values: Table
    read_by: dict[str, Whole]


class Countdown(Record):
    """The entities whose component of one class expires at the same moment."""

    ticks: Whole
    after: str
    entities: Ids


class Changes(Record):
    entities: list[Whole]
    read_by: dict[str, Whole]


class Seen(Record):
    entities: Ids
    fingerprints: Whole
    """An offset in the arrays."""


class Watched(Record, omit_defaults=True):
    added: Changes
    removed: Changes
    seen: Seen | None = None
    changed: Changes | None = None


class Stream(Record):
    state: Hex128
    increment: Hex128
    has_spare: bool
    spare: Annotated[int, Meta(ge=0, lt=2**32)]


class State(Record):
    setup: Setup
    ticks: Whole
    seed: Annotated[int, Meta(ge=0)]
    hz: Annotated[float, Meta(gt=0, le=1e300)]
    next_id: Annotated[int, Meta(ge=1, le=2**62)]
    entities: Ids
    components: dict[str, Components]
    resources: dict[str, Value]
    events: dict[str, Events]
    streams: dict[str, Stream]
    shared: list[Value]
    array_bytes: Whole
    expiring: dict[str, list[Countdown]] | None = None
    watched: dict[str, Watched] | None = None


class Input(Record):
    tick: Whole
    event: str
    values: Table


class Run(Record):
    inputs: list[Input]
    digests: list[tuple[Whole, str]]
    last_digest: str
    shared: list[Value]
    array_bytes: Whole
    reloads: list[tuple[Whole, list[str]]] | None = None
