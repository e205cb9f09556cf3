"""The memory that one program works in, in one world."""

import weakref

import numpy as np

from ecs_game.core.buffers import address_of, free
from ecs_game.core.compiler.calling.words import Words
from ecs_game.core.compiler.program import DATA, LENGTH, Program, Slot


class Frame(Words):
    def __init__(self, program: Program) -> None:
        memory = np.frombuffer(bytearray(program.plan.first_frame), np.int64)
        super().__init__(memory)
        self.address = address_of(memory)
        buffers = [Slot.OWNED, *program.buffers]
        weakref.finalize(self, _free_all, self.ints, buffers, program.pools).atexit = False

    def drain(self, slot: int, width: int) -> np.ndarray[tuple[int, int], np.dtype[np.int64]]:
        """Take the records out of a buffer."""
        count, self.ints[slot + LENGTH] = self.ints[slot + LENGTH], 0
        return np.array(Words.at(self.ints[slot + DATA], count * width).ints, np.int64).reshape(
            count, width
        )


def _free_all(ints: memoryview, buffers: list[int], pools: dict[int, tuple[int, ...]]) -> None:
    for slot in buffers:
        free(ints[slot + DATA])
    for slot, headers in pools.items():
        block = ints[slot]
        while block:
            words = Words.at(block, 2 + max(headers, default=-1)).ints
            following = words[0]
            for place in headers:
                free(words[1 + place + DATA])
            free(block)
            block = following
