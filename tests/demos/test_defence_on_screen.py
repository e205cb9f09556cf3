import json

from ecs_game.components import Killed
from ecs_game.demos.defence.things import Game, Screen, Tower
from ecs_game.runs import Replay
from tests.xvfb import virtual_screen

GOLD, GREEN, SLATE = (255, 216, 77), (55, 122, 67), (69, 61, 92)
ONE_GOBLIN = ["--set", "resources.Campaign.waves=[{goblin=1}]"]


def has(colour, picture):
    return (picture == colour).all(axis=-1).any()


def test_a_game_played_with_real_keys_and_clicks_from_the_menu_to_a_kill_replays_exactly(tmp_path):
    command = "-m", "ecs_game", "run", "defence", *ONE_GOBLIN, "--json", "--save", "run.save"
    with virtual_screen() as screen, screen.open(*command, cwd=tmp_path, title="^Defence$") as game:
        game.click(540, 736)  # Normal, on the title.
        game.wait_for(lambda picture: has(GREEN, picture[710:780, 1070:1250]), "the controls")
        game.click(60, 745)  # The archer, in the shop.
        for x in (184, 232):
            game.click(x, 524)
        game.click(700, 400, button=3)
        game.key("f", "space")
        game.wait_for(lambda picture: has(SLATE, picture[475:495, 495:505]), "the end")
        assert has(GOLD, game.picture()[280:350, 700:760]), "the third star"
        played = json.loads(game.close("ctrl+q").stdout)

    replay = Replay(tmp_path / "run.save")
    world, kills = replay.world, replay.world.record(Killed)
    while not replay.over:
        replay.step()
    assert (replay.finished, world.digest()) == (True, played["digest"])
    assert (world[Game].screen, len(world.rows(Tower))) == (Screen.WON, 2)
    assert world.has(kills[-1].source, Tower)
