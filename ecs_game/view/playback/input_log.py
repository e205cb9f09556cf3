"""All that the user has done since a run began, for playing it again under other values."""

from collections.abc import Sequence
from typing import Any

from ecs_game import World
from ecs_game.components import SliderMoved
from ecs_game.drawing import Slider


class InputLog:
    def __init__(self) -> None:
        self.moves: dict[int, list[SliderMoved]] = {}
        """By tick. They take effect on reaching it, since they show while it is paused there."""
        self.inputs: dict[int, Sequence[object]] = {}
        """The others, by the tick that they were sent before."""
        self.is_whole = True

    def note(self, world: World, inputs: Sequence[object]) -> None:
        """Call after each new tick. A game that has no sliders is not charged the memory."""
        if inputs and world.declared(Slider):
            self.inputs[world.ticks - 1] = inputs
        elif inputs:
            self.is_whole = False

    def forget_after(self, tick: int) -> None:
        self.moves = {at: moves for at, moves in self.moves.items() if at <= tick}
        self.inputs = {at: inputs for at, inputs in self.inputs.items() if at < tick}

    def values_at(self, tick: int) -> dict[str, Any]:
        """Where each slider that has been moved was left, by that tick."""
        past = (moves for at, moves in self.moves.items() if at <= tick)
        return {move.key: move.value for moves in past for move in moves}
