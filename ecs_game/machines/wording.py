"""The names that a machine's source code uses."""

import re

from ecs_game.core.schema.fields import Field


class Wording:
    def __init__(self) -> None:
        self.constants: dict[str, object] = {}
        self.named: dict[type, dict[str, str]] = {}
        """For each field of each event, the variable of the set of ids in it."""

    def name(self, value: object, label: str = "") -> str:
        """A global that holds the value. Its number keeps it apart from every other name."""
        for name, held in self.constants.items():
            if held is value:
                return name
        label = label or getattr(value, "__name__", "") or getattr(value, "name", "value")
        name = f"_{re.sub(r'[^A-Za-z0-9]+', '_', str(label)).lstrip('_')}_{len(self.constants)}"
        self.constants[name] = value
        return name

    def has(self, kind: type) -> str:
        return f"world.has(entity, {self.name(kind)})"

    def read(self, field: Field) -> str:
        return f"world.get(entity, {self.name(field.owner)}).{field.name}"

    def ids_in(self, field: Field) -> str:
        count = sum(map(len, self.named.values()))
        return self.named.setdefault(field.owner, {}).setdefault(field.name, f"named_{count}")
