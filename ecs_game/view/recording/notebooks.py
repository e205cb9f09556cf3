"""Pictures and animations that stay in memory, for a notebook or an analysis."""

import base64
import io
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import InputError, World
from ecs_game.core import tooling
from ecs_game.core.atomic import naming_failures, replacing
from ecs_game.drawing.aiming import aim_of
from ecs_game.runs import outcome_of
from ecs_game.series.measuring import require_interval
from ecs_game.view.asset_check import check_files
from ecs_game.view.debugger.status import frame_with_status
from ecs_game.view.recording import encoders
from ecs_game.view.recording.screenshots import check_output, check_size, picture_of
from ecs_game.view.rendering.camera import Camera
from ecs_game.view.rendering.surface import SIZE, Surface

_SMALL = (640, 480)
_FRAMES_A_SECOND = 20
_USUAL_FRAMES, _MOST_FRAMES = 200, 2000


def picture(world: World, *, size: tuple[int, int] = SIZE) -> NDArray[np.uint8]:
    """What `screenshot` saves, as an array of [row, column, red/green/blue] from the top left."""
    return np.array(picture_of(world, size).convert("RGB"))


@dataclass(frozen=True)
class Animation:
    """What `animate` gives. A notebook plays it."""

    gif: bytes = field(repr=False)
    frames: int

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a GIF."""
        check_output(path, [".gif"], "an animation")
        with naming_failures(path), replacing(path) as temporary:
            temporary.write_bytes(self.gif)

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img alt="An animation of a world" src="{source}">'


def animate(
    world: World, ticks: int, *, every: int | None = None, size: tuple[int, int] = _SMALL
) -> Animation:
    """Run the world for so many ticks, or to its end, with a frame `every` so many.

    It plays 20 frames a second. By default each tick gets one, up to 200 in all.
    """
    require_interval(ticks, "ticks")
    require_interval(every := -(-ticks // _USUAL_FRAMES) if every is None else every)
    if ticks > every * _MOST_FRAMES:
        raise InputError(
            f"an animation has at most {_MOST_FRAMES:,} frames; pass a larger every=, "
            "or write a file with Recording"
        )
    check_size(size)
    check_files(world)
    last, frames, camera = world.ticks + ticks, 0, None
    with tempfile.TemporaryDirectory() as folder, Surface() as surface:
        with encoders.gif(path := Path(folder, "film.gif"), size, _FRAMES_A_SECOND) as add:
            while True:
                camera = (
                    Camera.opening(world, *size) if not camera or aim_of(world, *size) else camera
                )
                add(surface.picture(frame_with_status(world, camera)))
                frames += 1
                if world.ticks == last or outcome_of(world):
                    break
                stop = min(world.ticks + every, last)
                world.run_until(lambda world: world.ticks == stop or outcome_of(world), every)  # noqa: B023
        return Animation(path.read_bytes(), frames)


def shown(world: World) -> dict[str, Any]:
    """What a notebook shows of a world, by media type."""
    if tooling.failure(world):
        return {"text/plain": repr(world)}
    try:
        picture_of(world, _SMALL).save(png := io.BytesIO(), "PNG")
    except InputError as error:
        return {"text/plain": f"{world!r}\nNo picture: {error}"}
    return {"text/plain": repr(world), "image/png": base64.b64encode(png.getvalue()).decode()}
