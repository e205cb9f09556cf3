"""The sounds, and a tune for a lute and a drum."""

from pathlib import Path

import numpy as np

from ecs_game import Floats
from ecs_game.demos._synthesis import RATE, fading, rumble, save, tone

# Semitones above A, a quaver each. None holds the note before.
TUNE = [
    [0, None, 3, 5, 7, None],
    [7, 8, 7, 5, None, 3],
    [2, None, 5, 2, -2, None],
    [2, 3, 5, 2, None, None],
    [0, None, 3, 5, 7, None],
    [12, None, 10, 8, None, 7],
    [5, 3, 2, -2, None, 2],
    [0, None, None, None, None, None],
]
ROOTS = [0, 3, -2, -2, 0, -4, -2, 0]
_QUAVER = 0.24


def write(folder: Path) -> None:
    save(
        folder,
        {
            "arrow": fading(rumble(0.09, below=5000) * np.linspace(0.3, 1, round(0.09 * RATE))),
            "ball": _glide(170, 50, 0.2),
            "shard": _glide(1900, 2700, 0.12),
            "lightning": _glide(1400, 180, 0.2) * np.sign(rumble(0.2, below=900)),
            "blast": fading(rumble(0.45, below=350)),
            "quake": fading(rumble(0.8, below=110)),
            "sword": fading(rumble(0.08, below=1800)),
            "coin": _notes([26, 31], 0.06, 0.14),
            "build": _notes([-14, -14, -9], 0.08, 0.07),
            "better": _notes([3, 7, 10, 15], 0.07, 0.2),
            "no": _notes([-17, -18], 0.09, 0.1),
            "horn": _notes([-12, -12, -5], 0.2, 0.8),
            "breach": _glide(330, 90, 0.5),
            "won": _notes([3, 7, 10, 15, 10, 15, 19], 0.15, 0.7),
            "lost": _notes([0, -2, -4, -5, -12], 0.3, 0.8),
            "tune": _tune(),
        },
    )


def _glide(start: float, end: float, seconds: float) -> Floats:
    return fading(tone(np.geomspace(start, end, round(seconds * RATE))))


def _pluck(semitones: int, seconds: float) -> Floats:
    hertz = 440 * 2 ** (semitones / 12)
    return _glide(hertz, hertz, seconds)


def _mixed(parts: list[tuple[float, Floats]], seconds: float) -> Floats:
    """Each from its start. What runs over the end comes in at the beginning, so a loop is whole."""
    whole = np.zeros(round(seconds * RATE))
    for start, samples in parts:
        whole[(round(start * RATE) + np.arange(len(samples))) % len(whole)] += samples
    return whole


def _notes(pitches: list[int], gap: float, ring: float) -> Floats:
    parts = [(index * gap, _pluck(pitch, ring)) for index, pitch in enumerate(pitches)]
    return _mixed(parts, len(pitches) * gap + ring)


def _tune() -> Floats:
    parts = []
    for index, (bar, root) in enumerate(zip(TUNE, ROOTS, strict=True)):
        start = 6 * index * _QUAVER
        parts.append((start, _glide(110, 45, 0.18)))
        for beat, pitch in enumerate(bar):
            at = start + beat * _QUAVER
            parts.append((at, 0.4 * _pluck(root - 24 + (0, 7, 12)[beat % 3], 0.5)))
            if pitch is not None:
                parts.append((at, 0.6 * _pluck(pitch - 12, 0.9)))
    return _mixed(parts, 6 * len(TUNE) * _QUAVER)
