"""The step by which a k-d tree is built."""

from typing import Any

from ecs_game.neighbours.signatures import OutFloats, helper


@helper
def halve(keys: OutFloats, others: OutFloats, labels: Any, start: int, end: int) -> None:
    """Quickselect: move the points with the lower keys to the first half of the range."""
    middle, low, high = (start + end) // 2, start, end - 1
    while low < high:
        # Scrambled, since points that come in rows and ranks defeat any regular choice.
        pivot = keys[low + (low * 7919 + high * 104729 + 13) * 31337 % (high - low + 1)]
        up, down = low, high
        while up <= down:
            while keys[up] < pivot:
                up += 1
            while keys[down] > pivot:
                down -= 1
            if up <= down:
                keys[up], keys[down] = keys[down], keys[up]
                others[up], others[down] = others[down], others[up]
                labels[up], labels[down] = labels[down], labels[up]
                up, down = up + 1, down - 1
        low, high = up if down < middle else low, down if middle < up else high
