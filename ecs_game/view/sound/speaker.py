"""Sound through pyglet.media, which is imported for the first one. With no device it is silent."""

import io
import logging
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from ecs_game import InputError
from ecs_game.drawing.sounds import Clip


class PygletSpeaker:
    def __init__(self) -> None:
        self._sources: WeakKeyDictionary[Clip, Any] = WeakKeyDictionary()
        self._complained = False

    def seconds(self, clip: Clip) -> float:
        return float(self._source(clip).duration)

    def play(self, clip: Clip, volume: float, loop: bool) -> "_Voice":
        import pyglet.media

        player, source = pyglet.media.Player(), self._source(clip)
        player.loop, player.volume = loop, volume
        with self.device():
            player.queue(source)
            player.play()
        return _Voice(self, player)

    @contextmanager
    def device(self) -> Iterator[None]:
        """It can be unplugged at any time, and each driver then raises an error of its own."""
        try:
            yield
        except Exception as error:
            if not self._complained:
                logging.getLogger("ecs_game").warning("A sound could not be played: %s", error)
            self._complained = True

    def _source(self, clip: Clip) -> Any:
        if clip not in self._sources:
            self._sources[clip] = _source_of(clip)
        return self._sources[clip]


def _source_of(clip: Clip) -> Any:
    import pyglet.media
    from pyglet.media.codecs.wave import WaveSource

    if clip.samples is not None:
        # The plainest WAV is pyglet's public way to take samples.
        with wave.open(file := io.BytesIO(), "wb") as plain:
            plain.setparams((clip.samples.shape[1], 2, clip.rate, 0, "NONE", ""))
            plain.writeframes(clip.samples.data)
        file.seek(0)
        source = WaveSource(clip.path.name, file)  # type: ignore[no-untyped-call]
        return pyglet.media.StaticSource(source)
    try:
        return pyglet.media.load(str(clip.path), streaming=False)
    except Exception as error:  # Each decoder has its own.
        raise InputError(
            f"{clip.path}: is damaged, or this system has no decoder for it; "
            "WAV, Ogg and MP3 play everywhere"
        ) from error


class _Voice:
    def __init__(self, speaker: PygletSpeaker, player: Any) -> None:
        self._speaker, self._player = speaker, player

    @property
    def volume(self) -> float:
        return float(self._player.volume)

    @volume.setter
    def volume(self, volume: float) -> None:
        if volume != self.volume:
            with self._speaker.device():
                self._player.volume = volume

    def stop(self) -> None:
        with self._speaker.device():
            # The end of the sound may be waiting in the event queue, and must not start it again.
            self._player.loop = False
            self._player.pause()
            self._player.delete()
