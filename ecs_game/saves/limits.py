"""How large a save may be. Writing keeps to the same limits, so what is written can be read."""

from ecs_game.core.storage.table import MAX_ENTITIES

MIB = 1 << 20

FILE_BYTES = 8192 * MIB
DIRECTORY_BYTES = 1 * MIB
JSON_BYTES = 256 * MIB
ARRAY_BYTES = 2048 * MIB
ENTITIES = MAX_ENTITIES
EVENTS = 20_000_000
"""Of one class."""
KEY_DEPTH = 100
"""Of tuples within tuples, in a dict's key or a set's member."""

# Parsed JSON takes many times its own size, so a small file must not unpack to much of it.
FREELY_PACKED_JSON_BYTES = 8 * MIB
JSON_PACKING_RATIO = 50
