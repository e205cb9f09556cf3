"""Sounds as a plugin declares and asks for them. The view plays them."""

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_game import InputError, World
from ecs_game.core.schema.component import schema_of
from ecs_game.drawing.assets import File, Folders, Reader, find, kept
from ecs_game.drawing.mp3 import with_its_length

MOST_VOICES = 16
"""How many sounds can play at once, of all files together."""
_MOST_SAMPLES = 1 << 28
"""Of all channels together: 50 minutes of stereo at 44.1 kHz."""
_LEFT_TO_THE_SYSTEM = {".aac", ".m4a", ".mp4", ".webm", ".wma"}


@dataclass(frozen=True)
class Sound:
    """`Sound("boom.wav", on=Explode)` plays a file in each tick that sends such an event.

    Without `on`, it only sets the volume and voices for `canvas.sound`, and has the file checked.
    """

    file: File
    _: KW_ONLY
    on: type | None = None
    when: Callable[[Any], object] | None = None
    """A test of the event."""
    volume: float = 1.0
    voices: int = 4
    """How many times it can be playing at once. One more is left out."""

    def __post_init__(self) -> None:
        if not isinstance(self.file, str | PathLike):
            raise TypeError(f"a Sound takes a file's name, not {self.file!r}")
        object.__setattr__(self, "file", fspath(self.file))
        if not isinstance(self.on, type | None):
            raise TypeError(f"Sound.on is an event's class, such as Died, not {self.on!r}")
        if self.when is not None and not (self.on and callable(self.when)):
            raise TypeError("Sound.when is a function of the event that Sound.on names")
        check_volume(self.volume)
        if self.voices not in range(1, MOST_VOICES + 1):
            raise ValueError(f"Sound.voices is from 1 to {MOST_VOICES}, not {self.voices!r}")


@dataclass(frozen=True, eq=False)
class Clip:
    """A sound's file, found and read. There is a new one whenever the file changes."""

    path: Path
    samples: NDArray[np.int16] | None = None
    """As [time, one or two channels]. None for a format that only some systems can decode."""
    rate: int = 0


class Cue(NamedTuple):
    """A sound that a frame asks for."""

    file: str
    volume: float
    loop: bool
    key: Hashable
    voices: int
    clip: Clip


def is_due(sound: Sound, world: World, inputs: Sequence[object]) -> bool:
    """Between ticks: whether the last one sent its event, or was given it."""
    if sound.on is None:
        return False
    # A batch makes no objects until they are looked at.
    sent: Iterable[Any] = (
        world.read_batch(sound.on) if schema_of(sound.on) else world.read(sound.on)
    )
    given = [event for event in inputs if type(event) is sound.on]
    if sound.when is None:
        return bool(len(sent) or given)  # type: ignore[arg-type]
    return any(map(sound.when, sent)) or any(map(sound.when, given))


def check_volume(volume: float) -> None:
    if not 0 <= volume <= 1:
        raise ValueError(f"a volume is from 0 to 1, not {volume!r}")


def clip_of(name: str, folders: Folders) -> Clip:
    return kept((Clip, name, folders), functools.partial(_read, name, folders))


def _read(name: str, folders: Folders, reader: Reader) -> Clip:
    import soundfile  # Slow to import, and most worlds make no sound.

    data = reader.read(path := find(name, folders))
    if path.suffix.lower() in _LEFT_TO_THE_SYSTEM:
        return Clip(path)
    try:
        # By its name, which is how an MP3 is known if it starts with padding.
        with soundfile.SoundFile(with_its_length(data) or path) as sound:
            most, rate = _MOST_SAMPLES // sound.channels, sound.samplerate
            if sound.frames > most:
                raise InputError(f"{path}: is longer than {most // rate // 60} minutes")
            samples = sound.read(sound.frames, "float32", always_2d=True)
    except soundfile.LibsndfileError:  # Its own words blame a missing file for a damaged MP3.
        cause = "it is damaged, or in another format" if data else "it is cut short"
        raise InputError(
            f"{path}: cannot be played ({cause}); export it as Ogg, MP3 or WAV, such as 16-bit PCM"
        ) from None
    if not len(samples):
        raise InputError(f"{path}: has no sound in it")
    samples = np.nan_to_num(_two_at_most(samples), copy=False)
    samples *= 1 << 15
    return Clip(path, samples.clip(-(1 << 15), (1 << 15) - 1, out=samples).astype(np.int16), rate)


def _two_at_most(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Formats disagree on the order of surround channels, so all of them go to the middle."""
    channels = samples.shape[1]
    return samples if channels <= 2 else samples.mean(axis=1, keepdims=True)
