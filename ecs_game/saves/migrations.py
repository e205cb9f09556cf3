"""Bringing the documents of an older format up to the present one.

Whatever changes the documents, or renames a built-in plugin, system, class or field, raises
VERSION and adds the step from the version before. A field added with a default needs no step.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from ecs_game.saves.documents import FORMAT
from ecs_game.saves.errors import Refusal, damaged

VERSION = 2

Step: TypeAlias = Callable[[str, Any], Any]
"""From a document's name ("save", "world", "start" or "run") and its JSON, to the next format's."""


def _without_digests(name: str, document: Any) -> Any:
    """Format 1's were worked out another way, so its runs are compared by their last values."""
    return document | {"digests": [], "last_digest": ""} if name == "run" else document


STEPS: dict[int, Step] = {1: _without_digests}
"""By the version that each starts from."""


def version_of(header: Any) -> int:
    """The format of a save. These two keys are all that every format has in common."""
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise Refusal("it is not an ecs-game save")
    version = header.get("version")
    if type(version) is not int or version < 1:
        raise damaged("it has no format version")
    if version > VERSION:
        raise Refusal(
            f"it is in format {version}, from a newer release; "
            f"this one reads up to format {VERSION}, so upgrade ecs-game"
        )
    return version


def upgraded(name: str, document: Any, version: int) -> Any:
    for older in range(version, VERSION):
        document = STEPS[older](name, document)
    return document
