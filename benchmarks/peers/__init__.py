"""The engine's storage beside other Python ECS libraries: `python -m benchmarks.peers`."""

from benchmarks.peers.report import main

__all__ = ["main"]
