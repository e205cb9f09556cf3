import dataclasses
import math
from unittest import mock

import numpy as np
import pytest
from PIL import Image

from art import defence as workshop
from ecs_game import InputError, load_scene
from ecs_game.components import (
    Clicked,
    Damage,
    Damaged,
    GamepadPressed,
    Health,
    KeyPressed,
    Level,
    MouseMoved,
    MousePressed,
    MouseReleased,
    Pace,
    Position,
    Sprite,
    Stunned,
    Terrain,
    Velocity,
    Weapon,
)
from ecs_game.demos.defence.things import (
    Build,
    Career,
    Foe,
    Game,
    Happened,
    Hero,
    Invasion,
    Screen,
    Shot,
    Tower,
)
from ecs_game.demos.defence.waves import spawn_foe
from ecs_game.drawing import Canvas, Grids, Sound, Texts, paint
from ecs_game.runs import Run
from ecs_game.view.playback.playback import Playback
from ecs_game.view.sound.mixer import Mixer
from ecs_game.view.window.viewer import Viewer
from tests.demos.test_asteroids_sounds import samples
from tests.view.users import play, tap, viewing

# Two ways from the lair to the keep, through (4, 2) and (4, 0). The hero waits at the far end.
LANE = "\n".join(["c" + "." * 13, "....#........K", "." * 14])


def game(gold=1000, waves=({"goblin": 1},), screen="playing", rows=LANE, **campaign):
    campaign |= {"gold": gold, "waves": list(waves)}
    settings = {f"resources.Campaign.{key}": value for key, value in campaign.items()}
    world = load_scene(
        "defence", set=settings | {"map.rows": rows, "resources.Game.screen": screen, "hz": 10}
    )
    world.tick()
    return world


def act(world, *events):
    """Gives the words of the refusals that follow."""
    news = world.record(Happened)
    for event in events:
        world.send(KeyPressed(event) if isinstance(event, str) else event)
    world.tick()
    return [each.text for each in news if each.what == "refusal"]


def click(x, y, button="left"):
    return MousePressed(x + 0.5, y + 0.5, button)


def foe(world, name, x, y, still=False):
    spawn_foe(world, name, x + 0.5, y + 0.5)
    entity = the(world, Foe)
    world.get(entity, Foe).speed *= not still
    return entity


def the(world, kind):
    return [entity for entity, _ in world.query(kind)][-1]


def count(world, kind):
    return len(world.rows(kind))


def words(world):
    return " ".join(paint(world).screen.drawn(Texts).text)


def test_a_tower_costs_gold_and_needs_firm_open_ground():
    world = game(gold=50, rows=LANE.replace("#.", "#,"))
    for cell in [(4, 1), (5, 1), (0, 2), (13, 1), (-1, 0), (3, 99)]:
        assert act(world, Build("archer", *cell)) == ["You cannot build there"]
    assert act(world, "1", click(2, 1)) == []
    assert act(world, click(3, 1)) == ["Not enough gold"]
    assert (world[Game].gold, count(world, Tower)) == (10, 1)
    assert world[Terrain].cost_of(2, 1) == math.inf


def test_nothing_can_seal_the_way_not_even_two_towers_in_one_tick():
    world = game()
    both = Build("palisade", 4, 0), Build("palisade", 4, 2)
    assert act(world, *both) == act(world, both[1]) == ["That would seal the way"]
    assert count(world, Tower) == 1


def test_a_foe_cannot_be_built_on_or_walled_in():
    world = game()
    foe(world, "goblin", 0, 0, still=True)
    assert act(world, Build("palisade", 0, 0)) == ["A foe is in the way"]
    walls = Build("palisade", 0, 1), Build("palisade", 1, 0)
    assert act(world, *walls) == ["That would seal the way"]


def test_foes_go_round_a_dragged_wall_and_bats_fly_over_it():
    world = game()
    act(world, "5", click(2, 2))
    act(world, MouseMoved(2.5, 1.5))
    assert act(world, MouseMoved(2.5, 0.5)) == act(world, MouseMoved(2.5, 1.5)) == []
    act(world, MouseReleased(6.5, 1.5), MouseMoved(8.5, 0.5))
    act(world, MouseMoved(9.5, 0.5))
    assert [at.x for _, at, _ in world.query(Position, Tower)] == [2.5, 2.5, 3.5, 5.5, 6.5]
    heights = {foe(world, "wolf", 0, 2): [], foe(world, "bat", 0, 2): []}
    for _ in range(30):
        world.tick()
        for entity, seen in heights.items():
            seen += [at.y // 1] if (at := world.get(entity, Position)).x // 1 == 2 else []
    assert [set(seen) for seen in heights.values()] == [{0}, {2}]


def first_hits(tower, *foes):
    world = game()
    hits, ids = world.record(Damaged), [foe(world, name, 2, 0, still=True) for name in foes]
    act(world, Build(tower, 2, 2))
    flew = count(world, Shot)
    world.run_until(lambda _: hits, max_ticks=8)
    return flew, [sum(hit.amount for hit in hits if hit.target == each) for each in ids]


def test_armour_stops_arrows_but_not_lightning_which_leaps_on():
    assert first_hits("archer", "orc") == (1, [pytest.approx(9 * 0.4)])
    flew, harm = first_hits("storm", *["orc"] * 4)
    assert (flew, sorted(harm)) == (0, [0, 22 * 0.75**2, 22 * 0.75, 22])


def test_a_cannon_hits_a_whole_group_but_for_those_that_fly():
    assert first_hits("cannon", "bat", "goblin", "slime") == (1, [0, 26, 26])


def test_frost_halves_a_foes_speed_for_a_while():
    world = game()
    ogre, speeds = foe(world, "ogre", 0, 2), []
    act(world, Build("frost", 1, 0))
    act(world, click(1, 0), MouseReleased(0, 0))
    act(world, "x")
    for _ in range(30):
        velocity = world.get(ogre, Velocity)
        speeds.append(round(math.hypot(velocity.x, velocity.y), 6))
        world.tick()
    assert (speeds[0], speeds.count(0.4), speeds[-1]) == (0.8, 20, 0.8)


def test_a_tower_has_three_levels_and_sells_for_three_quarters_of_all_that_it_cost():
    world = game()
    act(world, Build("archer", 2, 1))
    act(world, click(2, 1))
    assert "Upgrade: 50" in words(world)
    for _ in range(3):
        act(world, "u", Clicked("upgrade"))
    tower = the(world, Tower)
    assert (world.get(tower, Level).value, world.get(tower, Sprite).animation) == (3, "archer 3")
    assert world.get(tower, Weapon).damage == pytest.approx(9 * 1.9 * 1.9)
    assert world[Game].gold == 1000 - 180
    act(world, "x", Clicked("sell"))
    assert (world[Game].gold, world[Terrain].cost_of(2, 1)) == (1000 - 45, 1.4)


def test_a_slime_splits_and_a_shaman_mends():
    world = game(gold=0)
    slime, shaman = foe(world, "slime", 1, 0), foe(world, "shaman", 1, 2)
    world.get(shaman, Health).current = 1
    act(world, Damage(slime, 1000))
    assert (count(world, Foe), world[Game].gold, world[Game].kills) == (4, 4, 1)
    assert world.get(shaman, Health).current > 1


def test_the_hero_goes_where_he_is_sent_holds_up_a_foe_and_gains_a_level():
    world = game()
    hero, world[Career].kills = the(world, Hero), 3
    act(world, click(3, 1, "right"))
    world.tick(40)
    assert world.get(hero, Position) == Position(3.5, 1.5)
    foe(world, "goblin", 0, 2)
    hits = world.record(Damaged)
    world.run_until(lambda world: world[Game].kills, max_ticks=60)
    assert hero in [hit.target for hit in hits]
    assert world.get(hero, Level).value == 2


def test_the_hero_hunts_a_foe_that_is_clicked_and_refuses_what_he_cannot_reach():
    world = game(rows=LANE + "\n##############\n..............")
    assert act(world, click(5, 0)) == ["He cannot get there"]
    wolf = foe(world, "wolf", 1, 3, still=True)
    act(world, click(1, 3))
    world.run_until(lambda world: wolf not in world, max_ticks=80)
    assert world[Career].kills == 1


def test_a_stomp_stuns_and_must_then_be_waited_for():
    world = game()
    near, far = foe(world, "ogre", 12, 0), foe(world, "ogre", 2, 0)
    act(world, "q")
    assert (world.has(near, Stunned), world.has(far, Stunned)) == (True, False)
    another = foe(world, "ogre", 12, 0)
    act(world, "q")
    assert not world.has(another, Stunned)


def test_a_fallen_hero_comes_back_at_his_level():
    world = game()
    world[Career].kills = 12
    act(world, Damage(the(world, Hero), 1000))
    assert (count(world, Hero), "Back in 12" in words(world)) == (0, True)
    world.tick(125)
    assert world.get(the(world, Hero), Level).value == 3


def test_the_first_wave_waits_to_be_called_and_calling_a_later_one_early_pays():
    world = game(gold=0, waves=[{"ogre": 1}, {"wolf": 1}])
    world.tick(5)
    assert world[Invasion].wave == 0
    act(world, "space")
    world.tick()
    act(world, Clicked("wave"))
    assert (world[Invasion].wave, world[Game].gold) == (2, 23 + 10)


@pytest.mark.parametrize(
    ("lives", "screen", "text"), [(2, "won", "The keep stands"), (1, "lost", "has fallen")]
)
def test_the_game_is_won_or_lost_and_can_be_played_again(lives, screen, text):
    world = game(waves=[{"bat": 1}], lives=lives)
    act(world, "space", Build("palisade", 2, 1))
    world.run_until(lambda world: world[Game].screen is not Screen.PLAYING, max_ticks=120)
    assert (world[Game].screen, text in words(world)) == (screen, True)
    assert {cue.clip.path.stem for cue in paint(world).sounds} == {"breach", screen}
    act(world, Clicked("again"))
    assert (world[Game].lives, world[Game].gold, count(world, Tower)) == (lives, 1000, 0)
    assert world[Terrain].cost_of(2, 1) < math.inf


def test_escape_puts_down_the_tool_and_then_pauses_everything():
    world = game()
    wolf = foe(world, "wolf", 0, 2)
    act(world, "1", "f", "escape")
    assert (world[Game].screen, world[Pace].speed) == (Screen.PLAYING, 3)
    world.add(wolf, Stunned(), seconds=0.3)
    act(world, "escape")
    x = world.get(wolf, Position).x
    act(world, "1", click(2, 1))
    world.tick(5)
    assert (world.get(wolf, Position).x, world.has(wolf, Stunned)) == (x, True)
    act(world, "escape")
    world.tick(5)
    assert (world.get(wolf, Position).x > x, count(world, Tower)) == (True, 0)


class Ears:
    def __init__(self):
        self.heard = set()

    def seconds(self, clip):
        return 0.01

    def play(self, clip, volume, loop):
        self.heard.add(clip.path.stem)
        return mock.Mock()


def test_left_alone_it_plays_round_after_round_with_one_digest_seen_and_heard_or_not():
    unseen, seen = (game(100, screen="title") for _ in range(2))
    news, ears = unseen.record(Happened), Ears()
    unseen.run_until(lambda _: [each.what for each in news].count("wave") == 2, max_ticks=200)
    play(viewing(seen, mixer=Mixer(ears)), unseen.ticks - seen.ticks)
    assert seen.digest() == unseen.digest()
    assert ears.heard >= {"tune", "build", "horn", "arrow", "coin"}


def test_its_own_landscape_replaces_the_maps_picture():
    assert len(paint(game()).drawn(Grids)) == 0


@pytest.mark.parametrize("size", [(1280, 800), (640, 360), (700, 900), (2560, 1080)])
def test_every_button_is_inside_a_window_of_any_size(size):
    world = game()
    for world[Game].screen in Screen:
        for name, x, y, width, height, _ in paint(world, Canvas(*size)).buttons:
            assert not name or (0 <= x < size[0] - width and 0 <= y < size[1] - height)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"waves": [{"goblin": 1}, {"gobiln": 1}]}, "did you mean goblin"),
        ({"shop": ["wolf"]}, "'wolf' needs a Tower"),
        ({"rows": "c..."}, "a map with a Keep"),
        ({"rows": "c.#K"}, "no way from the lair"),
    ],
)
def test_a_mistake_in_the_scene_is_named_at_once(mistake, message):
    with pytest.raises(InputError, match=message):
        game(**mistake)


def test_the_art_and_sounds_that_ship_are_those_that_the_workshop_makes(tmp_path):
    workshop.make(tmp_path)
    world = load_scene("defence")
    home = paint(world).sounds[0].clip.path.parents[1]
    made = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert {sound.file for sound in world.declared(Sound)} == {n for n in made if "wav" in n}
    for name in made:
        new, old = tmp_path / name, home / name
        if name.endswith(".wav"):
            assert abs(samples(new) - samples(old)).max() <= 1, name
        elif name.endswith(".png"):
            assert np.array_equal(Image.open(new), Image.open(old)), name
        else:
            assert new.read_text() == old.read_text()


def window(folder):
    play(viewer := Viewer(Playback(Run(game(screen="title"), slots=folder)), 1280, 800))
    return viewer


def choose(viewer, *keys):
    for key in keys:
        tap(viewer, key)
        play(viewer, 2)


def test_a_game_is_started_saved_and_continued_without_a_mouse(tmp_path):
    viewer = window(tmp_path)
    assert "Continue" not in words(viewer.world)
    choose(viewer, "right", "enter", "space")
    viewer.use_gamepad(GamepadPressed("start"))
    play(viewer)
    saved = dataclasses.replace(viewer.world[Game]), viewer.world[Invasion].wave
    assert (saved[0].screen, saved[0].toughness, saved[1]) == (Screen.PAUSED, 1.45, 1)
    choose(viewer, "up", "enter")
    assert viewer.world[Game].screen is Screen.TITLE

    choose(viewer := window(tmp_path), "enter")
    assert (viewer.world[Game], viewer.world[Invasion].wave) == saved
    choose(viewer, "enter")
    assert viewer.world[Game].screen is Screen.PLAYING


def test_the_title_says_when_the_saved_game_is_damaged(tmp_path):
    (tmp_path / "slot-game.save").write_text("scribble")
    choose(viewer := window(tmp_path), "enter")
    assert "The saved game is damaged." in words(viewer.world)
    choose(viewer, "down", "enter")
    assert viewer.world[Game].screen is Screen.PLAYING and "damaged" not in words(viewer.world)
