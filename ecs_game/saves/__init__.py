"""Saves: a world's whole state in one file, which is data and never code.

docs/save-format.md describes the file.
"""

from ecs_game.saves.reading import load_world
from ecs_game.saves.writing import save_world

__all__ = ["load_world", "save_world"]
