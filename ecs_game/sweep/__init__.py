"""Balance sweeps: a scene played over many seeds and settings, on all cores or a Dask cluster."""

from ecs_game import Measure
from ecs_game.sweep.results import Results
from ecs_game.sweep.rows import Row
from ecs_game.sweep.sweep import Sweep
from ecs_game.sweep.tallies import Rate, Tally

__all__ = ["Measure", "Rate", "Results", "Row", "Sweep", "Tally"]
