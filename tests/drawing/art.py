"""Small images and sounds for tests."""

import json
import wave

import numpy as np
from PIL import Image

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
CORNERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)
"""Row 0 is the top."""


def strip(path, colours=(RED, GREEN, BLUE, WHITE), side=4):
    """A square frame of each colour, in a row."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array([colours], np.uint8).repeat(side, 0).repeat(side, 1)).save(path)
    return path


def aseprite(path, tags=(), durations=(100, 100, 100, 100)):
    """What Aseprite exports for `strip`."""
    strip(path.with_suffix(".png"))
    frames = {
        f"{path.stem} {index}.aseprite": {
            "frame": {"x": 4 * index, "y": 0, "w": 4, "h": 4},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, "w": 4, "h": 4},
            "sourceSize": {"w": 4, "h": 4},
            "duration": duration,
        }
        for index, duration in enumerate(durations)
    }
    meta = {"image": f"{path.stem}.png", "scale": "1", "frameTags": list(tags)}
    path.write_text(json.dumps(document := {"frames": frames, "meta": meta}))
    return document


def beep(path, seconds=0.1, channels=1, depth=2):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((channels, depth, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(range(16)) * round(500 * seconds) * channels * depth)
    return path
