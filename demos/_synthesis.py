"""Making the demos' sounds from numbers."""

import wave
from pathlib import Path

import numpy as np

from ecs_game import Floats

RATE = 22050


def tone(hertz: Floats) -> Floats:
    """A square wave with soft corners."""
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return np.sin(phase) + np.sin(3 * phase) / 4 + np.sin(5 * phase) / 10


def rumble(seconds: float, below: float) -> Floats:
    """Noise that falls away above a frequency. It is made of whole waves, so it has no seam."""
    count = round(seconds * RATE)
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    phases = np.random.default_rng(count).uniform(0, 2 * np.pi, len(hertz))
    return np.fft.irfft(np.exp(1j * phases) * (hertz > 30) / (1 + (hertz / below) ** 2), count)


def fading(samples: Floats) -> Floats:
    """It rises over 3 ms, since a sudden start would click."""
    rise = np.minimum(np.arange(len(samples)) / (0.003 * RATE), 1)
    return samples * rise * np.linspace(1, 0, len(samples)) ** 2


def save(folder: Path, sounds: dict[str, Floats]) -> None:
    """Each as a WAV, and all equally loud."""
    folder.mkdir(exist_ok=True)
    for name, samples in sounds.items():
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples * 28000 / abs(samples).max()).round().astype("<i2").tobytes())
