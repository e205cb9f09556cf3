from pathlib import Path
from typing import Any

from PyInstaller.config import CONF

from ecs_game.shipping.engine import staged


def pre_find_module_path(api: Any) -> None:
    api.search_dirs = [str(staged(Path(CONF["workpath"])))]
