"""The three standard agent-based models beside Mesa: `python -m benchmarks.models`."""
