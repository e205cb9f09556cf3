import wave

import numpy as np

from ecs_game.demos.asteroids import synthesis
from ecs_game.demos.asteroids.things import CENTRE
from ecs_game.drawing import Sound, paint
from tests.demos.arcade import Arcade


def heard(world):
    return {cue.clip.path.stem for cue in paint(world).sounds if "beat" not in cue.file}


def samples(path):
    with wave.open(str(path)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2").astype(int)


def test_a_shot_the_rock_that_it_hits_and_the_engine_are_heard():
    arcade = Arcade.quiet()
    assert heard(arcade.world) == set()
    arcade.rock(CENTRE + 150j)
    arcade.tap("space")
    assert heard(arcade.world) == {"shot"}
    later = set()
    for _ in range(40):
        arcade.world.tick()
        later |= heard(arcade.world)
    assert later == {"shot", "rock"}
    arcade.tap("up")
    assert "thrust" in heard(arcade.world)


def test_the_sounds_that_ship_are_those_that_the_script_makes_and_the_game_declares(tmp_path):
    synthesis.save(tmp_path, synthesis.sounds())
    declared = {sound.file for sound in Arcade().world.declared(Sound)}
    assert declared == {f"sounds/{path.name}" for path in tmp_path.iterdir()}
    for path in tmp_path.iterdir():
        assert abs(samples(path) - samples(synthesis.FOLDER / path.name)).max() <= 1
