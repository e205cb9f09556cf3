"""The tiles, in rows of 16: one of tufts, and then four rows each of marsh, road and water.

A tile of those three lies between four cells. Its column has a bit for each that is of its kind.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

SIDE, VARIANTS = 16, 4
# From the edge inwards, and then the flecks.
BANDS = [
    ["#5c9645", "#4f7d48", "#456b4c", "#6f9a7c", "#8fae55"],
    ["#5c9645", "#b8925c", "#d2b077", "#c09c64", "#e4c890"],
    ["#4a7d40", "#a9e0e8", "#4a9bd1", "#428bc7", "#8fd0ea"],
]
_BLADES, _PETALS = ["#62a047", "#7fbc58"], ["#fdf6e3", "#ffd84d", "#f2a0ec"]


def sheet() -> Image.Image:
    rows = [[_tufts(variant) for variant in range(16)]]
    for bands in BANDS:
        rows += [[_patch(bands, bits, each) for bits in range(16)] for each in range(VARIANTS)]
    return Image.fromarray(np.vstack([np.hstack(row) for row in rows]))


def _tufts(variant: int) -> NDArray[np.uint8]:
    tile, random = np.zeros((SIDE, SIDE, 4), np.uint8), np.random.default_rng(variant)
    for index, (x, y) in enumerate(random.integers(1, SIDE - 3, (2 + variant % 3, 2))):
        tile[[y, y + 1, y + 1, y], [x, x + 1, x + 2, x + 3]] = _rgba(_BLADES[index % 2])
    if variant < len(_PETALS):
        for x, y in random.integers(2, SIDE - 2, (2, 2)):
            tile[y, x], tile[y + 1, x] = _rgba(_PETALS[variant]), _rgba("#4a7d40")
    return tile


def _patch(bands: list[str], bits: int, variant: int) -> NDArray[np.uint8]:
    down, across = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE
    shares = [(1 - across) * down, across * down, (1 - across) * (1 - down), across * (1 - down)]
    depth = sum((share * (bits >> bit & 1) for bit, share in enumerate(shares)), 0 * down)
    # The same in every tile, so that edges meet.
    depth += np.random.default_rng(0).uniform(-0.04, 0.04, (8, 8)).repeat(2, 0).repeat(2, 1)
    tile = np.zeros((SIDE, SIDE, 4), np.uint8)
    for least, colour in zip((0.4, 0.48, 0.57), bands, strict=False):
        tile[depth > least] = _rgba(colour)
    for index, (x, y) in enumerate(np.random.default_rng(variant).integers(0, SIDE - 2, (6, 2))):
        if depth[y, x : x + 3].min() > 0.62:
            tile[y, x : x + 2 + index % 2] = _rgba(bands[3 + (index > 3)])
    return tile


def _rgba(colour: str) -> NDArray[np.uint8]:
    return np.array(ImageColor.getcolor(colour, "RGBA"), np.uint8)
