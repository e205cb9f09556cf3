"""Balance sweeps: a scene played over many seeds and settings, on all cores or a Dask cluster."""

from ecs_game import Measure
from ecs_game.sweep.results.results import Results
from ecs_game.sweep.results.rows import Row
from ecs_game.sweep.results.tallies import Rate, Tally
from ecs_game.sweep.sweep import Sweep

__all__ = ["Measure", "Rate", "Results", "Row", "Sweep", "Tally"]
