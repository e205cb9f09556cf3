"""Both demos in real windows, driven by real keys and clicks."""

import numpy as np
import pytest
from PIL import ImageColor

from ecs_game import World, load_scene
from ecs_game.components import Heading
from ecs_game.demos.asteroids import looks
from ecs_game.demos.asteroids.things import Game
from ecs_game.demos.switches import chart, palette, panel
from ecs_game.runs import Replay
from ecs_game.view.rendering.camera import Camera
from tests.xvfb import virtual_screen


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as screen:
        yield screen


def pixel(scene, x, y):
    x, y = Camera.framing(load_scene(scene), 1280, 800).to_screen(x, y)
    return round(x), round(800 - y)


def coloured(picture, colour):
    return (abs(picture.astype(int) - ImageColor.getrgb(colour)) < 30).all(axis=-1)


def test_clicks_and_keys_light_the_states_of_the_switches_demo(screen):
    def wait_until_lit(state):
        # Below the letter.
        x, y = pixel("switches", chart.PLACES[state].real, chart.PLACES[state].imag - 25)
        window.wait_for(lambda picture: coloured(picture[y, x], palette.LIT), state)

    with screen.open("-m", "ecs_game", "run", "switches") as window:
        wait_until_lit(Heading.NO)
        window.click(*pixel("switches", *panel.CENTRES["a"]))
        wait_until_lit(Heading.R)
        window.key("d")
        wait_until_lit(Heading.L)
        window.key("2", "1")
        window.click(*pixel("switches", *panel.CENTRES["d"]))
        wait_until_lit(Heading.D)
        window.close()


def test_asteroids_played_with_keys_and_rewound_replays_to_the_same_score(screen, tmp_path):
    left, top = pixel("asteroids", 0, 1024)
    right, bottom = pixel("asteroids", 1024, 0)
    title = pixel("asteroids", 0, 170)[1]

    def field(picture, colour):
        return coloured(picture[top:bottom, left:right], colour)

    def loaded_missiles(picture):
        return coloured(picture[166, 47 + 32 * np.arange(4)], looks.SHIP).sum()

    def has_scored(picture):
        # Where a second digit would be.
        return (picture[55:85, 72:95] > 200).any()

    def has_timeline(picture):
        return (picture[-47, 90] > 200).any()

    save = tmp_path / "game.save"
    arguments = "run", "asteroids", "--set", "lives=99", "--save", save
    with screen.open("-m", "ecs_game", *arguments) as window:
        window.wait_for(lambda picture: (picture[title:bottom, :, 1] > 190).sum() > 3000, "a title")
        window.key("Return")
        window.wait_for(lambda picture: (picture[title:bottom, :, 1] > 190).sum() < 3000, "a game")
        with window.holding("Up"), window.holding("Left"):
            window.wait_for(lambda picture: field(picture, looks.FLAME).sum() > 10, "a flame")
        with window.holding("space"):
            window.wait_for(lambda picture: loaded_missiles(picture) <= 2, "missiles")
        # Back to when Space was down, and on from there without it.
        window.key("p")
        window.wait_for(has_timeline, "the pause")
        window.key("bracketleft", "p")
        window.wait_for(lambda picture: not has_timeline(picture), "the game to go on")
        with window.holding("space"), window.holding("Right"):
            window.wait_for(has_scored, "a score")
        window.close()

    [(_, played)] = World.load(save).query(Game)
    replay = Replay(save)
    while not replay.over:
        replay.step()
    [(_, replayed)] = replay.world.query(Game)
    assert replay.finished, replay.mismatch
    assert played.by_player and replayed.score == played.score > 0
