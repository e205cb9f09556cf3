"""Makes the game's sounds: `python -m ecs_game.demos.asteroids.synthesis`."""

import wave
from pathlib import Path

import numpy as np

from ecs_game import Floats

RATE = 22050
FOLDER = Path(__file__).with_name("sounds")


def sounds() -> dict[str, Floats]:
    siren = 700 + 180 * np.sin(np.linspace(0, 4 * np.pi, round(0.4 * RATE), endpoint=False))
    return {
        "shot": _fading(_tone(np.geomspace(1500, 300, round(0.22 * RATE)))),
        "saucer_shot": _fading(_tone(np.geomspace(900, 500, round(0.16 * RATE)))),
        "rock": _fading(_rumble(0.6, below=700)),
        "wreck": _fading(_rumble(1.3, below=260)),
        "beat_high": _fading(_tone(np.geomspace(124, 104, round(0.13 * RATE)))),
        "beat_low": _fading(_tone(np.geomspace(104, 87, round(0.13 * RATE)))),
        # These two loop, so each ends where it starts.
        "thrust": _rumble(0.7, below=170),
        "saucer": _tone(siren),
    }


def _tone(hertz: Floats) -> Floats:
    """A square wave with soft corners."""
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return np.sin(phase) + np.sin(3 * phase) / 4 + np.sin(5 * phase) / 10


def _rumble(seconds: float, below: float) -> Floats:
    """Noise that falls away above a frequency. It is made of whole waves, so it has no seam."""
    count = round(seconds * RATE)
    hertz = np.fft.rfftfreq(count, 1 / RATE)
    phases = np.random.default_rng(count).uniform(0, 2 * np.pi, len(hertz))
    return np.fft.irfft(np.exp(1j * phases) * (hertz > 30) / (1 + (hertz / below) ** 2), count)


def _fading(samples: Floats) -> Floats:
    """It rises over 3 ms, since a sudden start would click."""
    rise = np.minimum(np.arange(len(samples)) / (0.003 * RATE), 1)
    return samples * rise * np.linspace(1, 0, len(samples)) ** 2


def write(folder: Path = FOLDER) -> None:
    folder.mkdir(exist_ok=True)
    for name, samples in sounds().items():
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples * 28000 / abs(samples).max()).round().astype("<i2").tobytes())


if __name__ == "__main__":
    write()
