import pytest

from ecs_game import MissingError, Phase, World, load_scene
from ecs_game.components import CloseScreen, OnScreen, Screens, ShowScreen
from ecs_game.drawing import Look, Texts, paint
from ecs_game.systems.screens import entering, leaving, on_screen


def starting_on(name):
    world = World("screens")
    world[Screens] = Screens(name)
    return world


def after(world, *events):
    for event in events:
        world.send(event)
    world.tick()
    return [*world[Screens].beneath, world[Screens].current]


def test_a_system_and_a_look_run_only_on_their_screens():
    world, ran = starting_on("title"), []
    world.add_system(lambda w: ran.append(w[Screens].current), when=on_screen("level *", "[end?]"))
    world.declare(Look(lambda _, canvas: canvas.text("Hello", 0, 0, 1), when=on_screen("title")))
    assert paint(world).drawn(Texts).text.tolist() == ["Hello"]
    for name in "title", "level 1", "levels", "level 2", "e", "[end?]":
        after(world, ShowScreen(name))
    assert ran == ["level 1", "level 2", "[end?]"] and not len(paint(world).drawn(Texts))


@pytest.mark.parametrize("phase", Phase)
def test_a_system_of_any_phase_sees_each_entering_and_leaving_once(phase):
    world, ran = starting_on("title"), []
    for test in entering, leaving:
        for name in "title", "play":
            label = f"{test.__name__} {name}"
            world.add_system(lambda _, x=label: ran.append(x), phase, name=label, when=test(name))
    world.tick(3)
    after(world, ShowScreen("play"))
    world.tick(3)
    assert sorted(ran) == ["entering play", "entering title", "leaving title"]


def test_entities_outlast_a_screen_over_theirs_and_go_when_theirs_is_left():
    world = starting_on("level 1")
    foe, shot = world.spawn(OnScreen("level 1")), world.spawn(OnScreen("level *"))
    sign, later = world.spawn(OnScreen("pause")), world.spawn(OnScreen("level 2"))
    pause = ShowScreen("pause", over=True)
    assert after(world, pause, pause) == ["level 1", "pause"] and len(world) == 4
    assert after(world, CloseScreen(), CloseScreen()) == ["level 1"]
    assert (sign in world, foe in world, world[Screens].entered) == (False, True, ())
    after(world, pause)
    assert after(world, ShowScreen("level 2")) == ["level 2"]
    assert [each in world for each in (foe, shot, later)] == [False, False, True]


def test_showing_the_current_screen_starts_it_again():
    world = starting_on("play")
    world.add_system(lambda w: w.spawn(OnScreen("play")), when=entering("play"))
    world.tick(2)
    after(world, ShowScreen("play"))
    assert [entity for entity, _ in world.query(OnScreen)] == [2]


def test_a_scene_file_says_where_to_start_and_a_save_keeps_the_place(tmp_path):
    (tmp_path / "a.toml").write_text('plugins = ["screens"]\n[resources.Screens]\ncurrent = "play"')
    after(world := load_scene(tmp_path / "a.toml"), ShowScreen("map", over=True))
    world.save(tmp_path / "a.save")
    assert after(World.load(tmp_path / "a.save"), CloseScreen()) == ["play"]


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="names of screens"):
        on_screen(World())
    with pytest.raises(MissingError, match=r'world.use\("screens"\)'):
        on_screen("play")(World())
