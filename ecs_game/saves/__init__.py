"""Saves: a world's whole state in one file, which is data and never code.

docs/save-format.md describes the file.
"""

from ecs_game.saves.reading import load_world as load_world
from ecs_game.saves.writing import save_world as save_world

# For the engine's own use: none of this is public.
__all__: list[str] = []
