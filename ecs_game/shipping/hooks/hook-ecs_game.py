from typing import Any

from ecs_game.shipping.engine import OPTIONAL, describe, describe_scripts

excludedimports = OPTIONAL.split()


def hook(api: Any) -> None:
    describe(api)
    # `ecs-game build` has found the game's files already.
    if not api.analysis.hooksconfig.get("ecs_game", {}).get("built"):
        describe_scripts(api)
