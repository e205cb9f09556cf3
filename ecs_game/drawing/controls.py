"""The keys and mouse use that a plugin claims."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ecs_game.components.input_names import KEY_NAMES
from ecs_game.core.errors import suggestion


@dataclass(frozen=True)
class Controls:
    """Claims keys, and perhaps the mouse, with the help text for each.

    `Controls({"left": "turn", "right": "turn", "space": "fire"}, mouse="aim")`. A claimed key goes
    to the world even if the view has a command on it; that command is then on Ctrl and the key.
    """

    keys: Mapping[str, str] = field(default_factory=dict)
    mouse: str = ""
    select: str = ""
    """Help for the selection box. With it, a drag with the left button sends `BoxSelected`."""

    def __post_init__(self) -> None:
        if not isinstance(self.keys, Mapping):
            raise TypeError(f'Controls takes keys and help, {{"a": "attack"}}, not {self.keys!r}')
        keys = {str(key).lower(): text for key, text in self.keys.items()}
        for key in keys:
            if key == "ctrl":
                raise ValueError(f"{key} cannot be claimed: the view needs it")
            if key not in KEY_NAMES:
                raise ValueError(f"there is no key named {key!r}{suggestion(key, KEY_NAMES)}")
        object.__setattr__(self, "keys", keys)
