"""A world's own camera, and movement between ticks."""

import math

import pytest

from ecs_game import World, load_scene
from ecs_game.components import Bounds, Camera, Edge, MouseMoved, Pace, Position, Velocity
from ecs_game.drawing import Backdrop, Controls, GameWindow, Look, Shapes, paint
from tests.view.users import drag, play, tap, viewing


def walker(*more, hz=60, speed=60, x=50):
    world = World("motion", hz=hz)
    world[Bounds] = Bounds(1000, 100, Edge.WRAP)
    return world, world.spawn(Position(x, 50), Velocity(speed, 0), *more)


def shown_x(viewer, seconds):
    viewer.update(seconds)
    return viewer.frame().canvas.drawn(Shapes).x.tolist()


def test_a_scene_file_gives_an_entity_a_camera_which_stops_at_the_bounds(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text("size = [100, 50]\n[spawn.hero]\nPosition = {x=2, y=30}\nCamera = {height=10}")
    assert paint(load_scene(scene)).area == (0, 25, 16, 35)
    assert paint(load_scene(scene, set={"spawn.hero.Camera.confined": False})).area[0] == -6


def test_the_newest_camera_counts_and_a_system_can_move_and_zoom_it():
    world, _ = walker(Camera())
    viewer, placed = viewing(world), world.spawn(Camera(500, 40, height=10))
    assert viewer.frame().camera.area == (492, 35, 508, 45)
    world.add(placed, Camera(300, 50, height=20))
    assert viewer.frame().camera.area == (284, 40, 316, 60)


def test_the_player_pans_and_zooms_on_top_of_a_following_camera_until_f():
    world, _ = walker(Camera(height=20))
    viewer = viewing(world)
    drag(viewer, (600, 400), (680, 400))
    viewer.scroll(640, 400, 1)
    camera = play(viewer, 5).camera
    assert (camera.x, camera.scale) == pytest.approx((53, 48))
    tap(viewer, "f")
    assert (viewer.frame().camera.x, viewer.camera.scale) == (55, 40)


def test_a_lagging_camera_closes_in_by_the_worlds_time_and_jumps_with_a_rewind():
    world, entity = walker(Camera(lag=0.5), speed=0)
    viewer = viewing(world)
    viewer.frame()
    world.get(entity, Position).x = 150
    assert play(viewer, 30).camera.x == pytest.approx(150 - 100 / math.e)
    tap(viewer, "home")
    assert viewer.frame().camera.x == 50


def test_a_still_pointer_moves_in_the_world_when_the_camera_does():
    world, _ = walker(Camera())
    world.declare(Controls(mouse="aim"))
    viewer, moves = viewing(world), world.record(MouseMoved)
    viewer.move_pointer(640, 400, 0, 0)
    play(viewer, 3)
    assert [move.x for move in moves] == [50, 51, 52]


def test_slow_ticks_are_shown_smoothly_to_every_look_and_to_the_camera():
    world, entity = walker(Camera(), hz=8, speed=16)
    seen = []
    world.declare(Look(lambda w, canvas: seen.append((canvas.tick, w.get(entity, Position).x))))
    viewer = viewing(world)
    viewer.update(1 / 8)
    assert [shown_x(viewer, 1 / 32) for _ in range(5)] == [[50.5], [51], [51.5], [52], [52.5]]
    assert (seen[0], viewer.camera.x) == ((0.25, 50.5), 52.5)
    untouched, _ = walker(Camera(), hz=8, speed=16)
    untouched.tick(2)
    assert world.digest() == untouched.digest()
    tap(viewer, "space")
    assert shown_x(viewer, 1 / 32) == [54]


def test_slow_motion_is_smooth_too():
    viewer = viewing(walker(hz=64, speed=64)[0])
    tap(viewer, "minus", "minus")
    assert shown_x(viewer, 6 / 64) == [50.5]


@pytest.mark.parametrize(
    ("x", "speed", "smooth", "shown"),
    [(999, 16, True, 1), (50, 8 * 400, True, 450), (50, 16, False, 52)],
    ids=["across a wrap", "a leap", "turned off"],
)
def test_what_is_not_a_glide_is_shown_where_it_is(x, speed, smooth, shown):
    world, _ = walker(hz=8, speed=speed, x=x)
    world.declare(Backdrop(smooth=smooth))
    assert shown_x(viewing(world), 3 / 16) == [shown]


def test_the_newborn_are_where_they_are_and_a_failing_look_leaves_the_world_as_it_was():
    world, first = walker(hz=8, speed=16)
    second = world.spawn(Position(70, 50), Velocity(16, 0))
    world.add_system(lambda world: (world.despawn(first), world.spawn(Position(9, 9))), name="swap")
    viewer = viewing(world)
    assert shown_x(viewer, 3 / 16) == [71, 9]
    world.declare(Look(lambda world, canvas: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        viewer.frame()
    assert world.get(second, Position).x == 72


def test_a_world_sets_the_pace_of_its_window():
    viewer = viewing(world := World())
    world[Pace] = Pace(3)
    play(viewer, 2)
    assert world.ticks == 6
    with pytest.raises(ValueError, match="pause with run_when"):
        Pace(0)


def test_margins_are_shown_beyond_the_field():
    world = World()
    world[Bounds] = Bounds(12, 6)
    world.declare(GameWindow())
    world.declare(Backdrop(margins=(1, 4, 3, 0)))
    assert viewing(world).camera.area == (-1, -4, 15, 6)
    with pytest.raises(ValueError, match="left, bottom, right, top"):
        Backdrop(margins=2)
