"""The battle rules on esper alone, written to be fast: slotted dataclasses and a dict grid.

It is the baseline of the melee benchmark, and a test checks that it plays a battle as the engine
does. It skips the refusals that cannot arise when only `tactics` sends actions.
"""

from benchmarks.plain_esper.battle import Battle

__all__ = ["Battle"]
