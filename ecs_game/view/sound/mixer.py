"""Which sounds start and stop. It knows nothing of pyglet."""

import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from ecs_game.drawing.sounds import MOST_VOICES, Clip, Cue, Sound

_LATENCY = 0.15
"""Seconds by which the device may be behind, so that no sound loses its end."""


class Voice(Protocol):
    volume: float

    def stop(self) -> None: ...


class Speaker(Protocol):
    def seconds(self, clip: Clip) -> float:
        """How long it is. It raises InputError if the file cannot be decoded."""

    def play(self, clip: Clip, volume: float, loop: bool) -> Voice: ...


class _Playing(NamedTuple):
    cue: Cue
    voice: Voice
    ends: float


class Mixer:
    def __init__(self, speaker: Speaker, clock: Callable[[], float] = time.monotonic) -> None:
        self.speaker, self._clock = speaker, clock
        self.muted = False
        self._asked: set[Hashable] = set()
        self._once: list[_Playing] = []
        self._loops: dict[Hashable, _Playing] = {}

    def play(self, drawn: Sequence[Cue], sent: Iterable[Cue], jumped: bool, stopped: bool) -> None:
        """For each frame: what it asks for, and the sounds of the events since the last one.

        `jumped` is whether it was reached through the history, where everything has been heard.
        """
        # The sounds of events are in a frame too, but only those of its last tick.
        asked = {(cue.file, cue.key): cue for cue in drawn if not isinstance(cue.key, Sound)}
        new = [cue for name, cue in asked.items() if name not in self._asked and not cue.loop]
        self._asked = set(asked)
        self._end_those_before(float("inf") if self.muted else self._clock())
        silent = self.muted or stopped
        self._keep_looping({} if silent else {k: cue for k, cue in asked.items() if cue.loop})
        if self.muted or jumped:
            return
        # Copies that start together would only be louder, so the loudest stands for them all.
        loudest = {cue.file: cue for cue in sorted([*sent, *new], key=lambda cue: cue.volume)}
        self._once += filter(None, map(self._start, loudest.values()))

    def stop(self) -> None:
        self._end_those_before(float("inf"))
        self._keep_looping({})

    def _end_those_before(self, now: float) -> None:
        for playing in self._once:
            if playing.ends <= now:
                playing.voice.stop()
        self._once = [playing for playing in self._once if playing.ends > now]

    def _keep_looping(self, wanted: dict[Hashable, Cue]) -> None:
        for name, playing in list(self._loops.items()):
            if name not in wanted or wanted[name].clip is not playing.cue.clip:
                self._loops.pop(name).voice.stop()
        for name, cue in wanted.items():
            if name in self._loops:
                self._loops[name].voice.volume = cue.volume
            elif started := self._start(cue):
                self._loops[name] = started

    def _start(self, cue: Cue) -> _Playing | None:
        files = [playing.cue.file for playing in (*self._once, *self._loops.values())]
        if len(files) >= MOST_VOICES or files.count(cue.file) >= cue.voices:
            return None
        ends = self._clock() + self.speaker.seconds(cue.clip) + _LATENCY
        return _Playing(cue, self.speaker.play(cue.clip, cue.volume, cue.loop), ends)
