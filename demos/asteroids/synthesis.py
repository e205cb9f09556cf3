"""Makes the game's sounds: `python -m ecs_game.demos.asteroids.synthesis`."""

from pathlib import Path

import numpy as np

from ecs_game import Floats
from ecs_game.demos._synthesis import RATE, fading, rumble, save, tone

FOLDER = Path(__file__).with_name("sounds")


def sounds() -> dict[str, Floats]:
    siren = 700 + 180 * np.sin(np.linspace(0, 4 * np.pi, round(0.4 * RATE), endpoint=False))
    return {
        "shot": fading(tone(np.geomspace(1500, 300, round(0.22 * RATE)))),
        "saucer_shot": fading(tone(np.geomspace(900, 500, round(0.16 * RATE)))),
        "rock": fading(rumble(0.6, below=700)),
        "wreck": fading(rumble(1.3, below=260)),
        "beat_high": fading(tone(np.geomspace(124, 104, round(0.13 * RATE)))),
        "beat_low": fading(tone(np.geomspace(104, 87, round(0.13 * RATE)))),
        # These two loop, so each ends where it starts.
        "thrust": rumble(0.7, below=170),
        "saucer": tone(siren),
    }


if __name__ == "__main__":
    save(FOLDER, sounds())
