"""Whole games: the demonstration, game over and restart, saves, and what is drawn."""

import ast
import hashlib
from pathlib import Path

import numpy as np
import pytest

import ecs_game
from ecs_game import World, load_scene
from ecs_game.components import KeyPressed, Position, Splat, Timer, Velocity
from ecs_game.demos import _synthesis, asteroids
from ecs_game.demos.asteroids.things import (
    Bonus,
    Delay,
    Game,
    Missile,
    Mode,
    Rock,
    Saucer,
    Ship,
)
from ecs_game.drawing import Lines, Texts, paint
from tests.demos.arcade import Arcade


def game_of(world):
    return next(world.query(Game))[1]


def words(world):
    canvas = paint(world)
    return [*canvas.drawn(Texts).text, *canvas.screen.drawn(Texts).text]


def lose(arcade):
    arcade.game.lives = 1
    arcade.crash()
    arcade.world.tick()


def test_it_plays_itself_well_for_20_000_ticks_and_leaks_no_entities():
    world, top_score = load_scene("asteroids"), 0
    most = {Game: 1, Ship: 1, Saucer: 1, Missile: 8, Rock: 44, Delay: 3, Splat: 20, Bonus: 10}
    for _ in range(200):
        world.tick(100)
        counts = {kind: len(world.rows(kind)) for kind in most}
        assert all(counts[kind] <= most[kind] for kind in most), counts
        # All that is left is the saucer's two timers, which outlast it by a tick.
        rest = world.entities(world.rows(without=most))
        assert [world.get(each, Timer).name for each in rest] in ([], ["zigzag", "fire"])
        top_score = max(top_score, game_of(world).score)
    assert top_score > 10_000
    assert game_of(world).best == 0


@pytest.mark.parametrize("key", ["enter", "left", "space", "w"])
def test_a_key_ends_the_demonstration_and_starts_a_fresh_game(key):
    world = load_scene("asteroids")
    world.run_until(lambda world: game_of(world).score, 600)
    world.send(KeyPressed(key))
    world.tick()
    assert game_of(world) == Game(Mode.PLAYING, lives=4, wave=1, by_player=True)
    assert [len(world.rows(kind)) for kind in (Ship, Rock, Splat, Bonus)] == [1, 4, 0, 0]


def test_the_autopilot_leaves_the_players_ship_alone():
    arcade = Arcade()
    before = repr(arcade.world.components(arcade.ship)[:-2])
    arcade.world.tick(120)
    assert (repr(arcade.world.components(arcade.ship)[:-2]), arcade.all(Missile)) == (before, [])


def test_losing_the_last_life_ends_the_game_and_only_enter_starts_another():
    arcade = Arcade.quiet()
    arcade.rock(arcade.place(arcade.ship) + 50j)
    arcade.tap("space")
    arcade.ticks_until(lambda: arcade.game.score)
    lose(arcade)
    arcade.hold("space", 300)
    assert (arcade.game.mode, arcade.all(Ship)) == (Mode.OVER, [])
    assert {"GAME OVER", "100 points, your best"} <= set(words(arcade.world))
    arcade.tap("enter")
    assert arcade.game == Game(Mode.PLAYING, best=100, lives=4, wave=1, by_player=True)
    assert (len(arcade.all(Ship)), len(arcade.all(Rock))) == (1, 4)


def test_left_alone_after_game_over_it_plays_itself_again():
    arcade = Arcade.quiet()
    lose(arcade)
    assert arcade.ticks_until(lambda: arcade.game.mode is Mode.DEMO) == 8 * 60
    arcade.ticks_until(lambda: arcade.game.score)
    assert arcade.game.best == 0


def test_the_scenes_settings_hold_for_every_game():
    arcade = Arcade(lives=2, wave=3)
    assert (arcade.game.lives, len(arcade.all(Rock))) == (2, 8)


def test_a_save_goes_on_exactly_as_the_game_did_whether_or_not_it_is_drawn(tmp_path):
    world = load_scene("asteroids", seed=3)
    world.tick(460)
    world.save(tmp_path / "game.save")
    loaded = World.load(tmp_path / "game.save")
    for _ in range(30):
        paint(world)
        world.tick(10), loaded.tick(10)
    assert loaded.digest() == world.digest()


def test_the_flame_shows_only_under_thrust():
    arcade = Arcade.quiet()
    coasting = len(paint(arcade.world).drawn(Lines))
    arcade.hold("up", 1)
    assert len(paint(arcade.world).drawn(Lines)) > coasting


def test_the_plugin_without_the_scene_does_nothing():
    world = World("asteroids")
    world.send(KeyPressed("enter"))
    world.tick(3)
    assert (len(world), words(world)) == (0, [])


def test_it_uses_only_the_public_api():
    public = {"components", "drawing", "machines", "maths", "neighbours", "rules"}
    allowed = {"ecs_game", *(f"ecs_game.{name}" for name in public), _synthesis.__name__}
    for path in [*Path(asteroids.__file__).parent.glob("*.py"), Path(_synthesis.__file__)]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute):
                assert not node.attr.startswith("_"), (path.name, node.attr)
            elif isinstance(node, ast.ImportFrom) and node.module.startswith(ecs_game.__name__):
                assert node.module in allowed or node.module.startswith(asteroids.__name__)


def test_a_game_gives_these_bits_on_every_machine(scene):
    world = scene("asteroids")
    world.tick(1200)
    rows = world.rows(Position, Velocity)
    fields = Position.x, Position.y, Velocity.x, Velocity.y
    state = np.array([world.column(field)[rows] for field in fields], "<f8")
    assert hashlib.sha256(state.tobytes()).hexdigest()[:16] == "894acf78d2c38682"
