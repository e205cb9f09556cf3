import csv
import random
from dataclasses import make_dataclass

import pytest

from ecs_game import World, load_scene
from ecs_game.components import KeyPressed, KeyReleased, LoadSlot, SaveSlot
from ecs_game.drawing import Controls, GameWindow, Lines, Slider
from ecs_game.drawing.colours import rgba
from ecs_game.runs import Replay, Run
from ecs_game.scenes.fields import set_field
from ecs_game.series.recorder import Series
from ecs_game.view.debugger import chart
from ecs_game.view.exploring import panel
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer
from tests.exploring import pond
from tests.exploring.hands import (
    POND,
    exploring,
    fresh,
    on_track,
    output_of,
    place_of,
    press,
    rewrite,
    slide,
    value,
)
from tests.view.users import click, play, tap, words


def test_a_field_changes_at_once_even_while_paused_and_the_camera_stays():
    viewer = exploring()
    play(viewer, 5)
    tap(viewer, "space")
    camera = viewer.camera
    viewer.press_button(*on_track(viewer, "Rules.growth", 0.05), "left")
    viewer.move_pointer(*on_track(viewer, "Rules.growth", 0.25), 40, 0)
    assert (value(viewer, "Rules.growth"), viewer.world.ticks) == (0.5, 5)
    viewer.release_button(0, 0, "left")
    viewer.move_pointer(*on_track(viewer, "Rules.growth", 0.4), 40, 0)
    assert "Rules.growth 0.5" in words(viewer) and viewer.camera == camera


def test_a_switch_flips_and_a_choice_goes_round():
    viewer = exploring()
    press(viewer, "Rules.fed")
    seen = []
    for arrow in ">", ">", ">", "<":
        press(viewer, arrow)
        seen.append(value(viewer, "Rules.season"))
    assert value(viewer, "Rules.fed") is True and seen == ["SUMMER", "WINTER", "SPRING", "WINTER"]


def test_a_parameter_starts_the_run_again_when_it_is_let_go_and_the_fields_stay():
    viewer = exploring()
    play(viewer, 5)
    slide(viewer, "Rules.growth", 0.25)
    viewer.press_button(*(place := on_track(viewer, "stock", 0.5)), "left")
    assert "stock 50" in words(viewer) and viewer.world.ticks == 5
    viewer.release_button(*place, "left")
    assert viewer.world.digest() == fresh(0, stock=50, **{"Rules.growth": 0.5})
    play(viewer, 3)
    assert viewer.world.digest() == fresh(3, stock=50, **{"Rules.growth": 0.5})


def test_restart_keeps_the_seed_and_new_seed_keeps_the_values():
    viewer = exploring(load_scene(POND, set={"seed": 4, "stock": 20}))
    run = viewer.playback.run
    press(viewer, "Rules.fed")
    play(viewer, 5)
    press(viewer, "Restart")
    assert viewer.world.digest() == fresh(0, seed=4, stock=20, **{"Rules.fed": True})
    press(viewer, "New seed")
    assert (seed := viewer.world.seed) != 4 and f"seed {seed}" in words(viewer)
    assert viewer.world.digest() == fresh(0, seed=seed, stock=20, **{"Rules.fed": True})
    assert viewer.playback.run is run and run.world is viewer.world


@pytest.mark.parametrize(
    ("key", "share", "message"),
    [
        ("Rules.growth", 0.75, "not 1.5"),
        ("Rules.pike", 0.7, "unlucky"),
        ("stock", 0.9, "90 fish do not fit"),
        ("Rules.pike", 0.9, "ZeroDivisionError"),
    ],
)
def test_a_value_that_the_model_refuses_shows_why_and_changes_nothing(
    key, share, message, tmp_path
):
    viewer = exploring()
    play(viewer, 20)
    slide(viewer, key, share)
    if "Error" in message:
        play(viewer)
    assert message in words(viewer) and viewer.world.digest() == fresh(20)
    viewer.playback.paused = False
    play(viewer, 2)
    assert viewer.world.digest() == fresh(22)
    viewer.playback.run.save(tmp_path / "run.save")
    assert replayed(tmp_path / "run.save").finished


def replayed(path):
    replay = Replay(path, POND)
    while not replay.over:
        replay.step()
    return replay


def test_rewinds_saves_and_replays_keep_what_the_sliders_did(tmp_path):
    viewer, digests = exploring(), {}
    for tick in range(70):
        if tick in (0, 15, 22, 60):
            slide(viewer, "Rules.growth", 0.1 + tick / 200)
            press(viewer, ">")
        digests[tick] = viewer.world.digest()
        play(viewer)
    slide(viewer, "Rules.pike", 0.3)
    digests[70] = viewer.world.digest()
    for tick in 21, 22, 0, 15, 14, 61, 60, 70:
        viewer.playback.seek(tick)
        assert viewer.world.digest() == digests[tick], tick
    viewer.playback.run.save(save := tmp_path / "run.save")
    replay = replayed(save)
    assert replay.finished and replay.world.digest() == digests[70]
    assert World.load(save, POND).digest() == digests[70]


def test_a_slider_moved_in_the_past_drops_the_old_future(tmp_path):
    viewer = exploring()
    play(viewer, 10)
    press(viewer, "Rules.fed")
    play(viewer, 10)
    viewer.playback.seek(5)
    slide(viewer, "Rules.growth", 0.25)
    assert viewer.playback.history.last == 5
    tap(viewer, "space")
    play(viewer, 10)
    assert value(viewer, "Rules.fed") is False
    viewer.playback.run.save(tmp_path / "run.save")
    assert replayed(tmp_path / "run.save").finished


def test_the_rewritten_history_is_a_fresh_run_with_those_values_and_the_same_inputs(tmp_path):
    viewer = exploring(load_scene(POND, seed=3))
    play(viewer, 4)
    tap(viewer, "k")
    play(viewer, 26)
    slide(viewer, "Rules.growth", 0.25)
    press(viewer, ">")
    play(viewer, 40)
    rewrite(viewer)
    world = load_scene(POND, seed=3, set={"Rules.growth": 0.5, "Rules.season": "summer"})
    world.tick(4)
    world.send(KeyPressed("k"))
    world.send(KeyReleased("k"))
    world.tick(6)
    early = world.digest()
    world.tick(60)
    assert viewer.world.digest() == world.digest()
    rewrite(viewer)
    assert viewer.world.digest() == world.digest()
    viewer.playback.run.save(tmp_path / "run.save")
    assert replayed(tmp_path / "run.save").finished
    viewer.playback.seek(10)
    assert viewer.world.digest() == early


def test_a_field_that_a_parameter_fills_is_set_through_it(capsys):
    viewer = exploring(ticks=10)
    play(viewer, 12)
    slide(viewer, "Rules.pike", 0.4)
    press(viewer, "Rules.fed")
    press(viewer, "Copy as a command")
    command = capsys.readouterr().out.strip()
    assert command.endswith("--seed 0 --set ticks=10 --set pike=4 --set Rules.fed=true")
    assert viewer.sliders.to_copy == command
    rewrite(viewer)
    assert viewer.world.digest() in output_of(command, 10)


def test_a_parameter_that_only_shares_a_fields_name_is_left_alone():
    def scene(world, *, pike=1):
        world[pond.Rules], world[pond.Pond] = pond.Rules(), pond.Pond(pike)

    viewer = exploring(load_scene(scene, pond))
    slide(viewer, "Rules.pike", 0.4)
    assert viewer.exploration.command().endswith("seed=0, set={'Rules.pike': 4})")
    press(viewer, "Restart")
    assert (viewer.world[pond.Pond].fish, viewer.world[pond.Rules].appetite) == (1, 8)


def test_a_scene_files_values_and_resources_have_sliders_too(tmp_path):
    (scene := tmp_path / "lake.toml").write_text("[resources.Rules]\n[resources.Pond]\nfish = 3\n")
    world = load_scene(scene, POND)
    world.declare(Slider("resources.Pond.fish", 0, 10))
    viewer = exploring(world)
    slide(viewer, "resources.Pond.fish", 0.8)
    play(viewer, 5)
    slide(viewer, "Rules.pike", 0.4)
    rewrite(viewer)
    command = viewer.exploration.command()
    assert "resources.Pond.fish=8" in command and viewer.world.digest() in output_of(command, 5)


def test_the_chart_shows_the_old_course_faintly_beside_the_new():
    def colours():
        return {tuple(each[:3]) for each in viewer.frame().canvas.screen.drawn(Lines).colour}

    viewer, faint = exploring(), chart._faded(chart.COLOURS[0], chart.FAINT)
    play(viewer, 30)
    tap(viewer, "space")
    press(viewer, "Rules.fed")
    before = viewer.chart.traces.points["fish"][-1][1]
    assert faint not in colours()
    rewrite(viewer)
    assert {faint, tuple(rgba(chart.COLOURS[0])[:3])} <= colours()
    assert f"fish {before + 30:.4g} was {before:.4g}" in words(viewer) and viewer.playback.paused


@pytest.mark.parametrize("how", ["key", "button"])
def test_a_long_rewrite_shows_progress_and_cancelling_it_loses_nothing(how, tmp_path):
    viewer = exploring(listener=(series := Series(tmp_path / "fish.csv", every=10)))
    play(viewer, 45)
    tap(viewer, "space")
    press(viewer, "Rules.fed")
    before = viewer.world.digest(), (tmp_path / "fish.csv").read_text()
    tap(viewer, "r")
    for _ in range(20):
        viewer.exploration.work(0)
    assert "Playing again: 20 of 45" in words(viewer)
    tap(viewer, "escape") if how == "key" else press(viewer, "Cancel")
    viewer.update(0)
    assert (viewer.world.digest(), (tmp_path / "fish.csv").read_text()) == before
    assert not viewer.closed and "Restart" in words(viewer)

    rewrite(viewer)
    series.finish()
    series.close()
    old = list(csv.DictReader(before[1].splitlines()))
    new = list(csv.DictReader((tmp_path / "fish.csv").read_text().splitlines()))
    assert [row["tick"] for row in new] == ["0", "10", "20", "30", "40", "45"]
    gains = [float(b["fish"]) - float(a["fish"]) for a, b in zip(old, new, strict=False)]
    assert gains == pytest.approx([0, 10, 20, 30, 40])


def test_an_escape_just_too_late_to_cancel_leaves_the_window_open(monkeypatch):
    monkeypatch.setattr(panel, "_LATE_SECONDS", 600)
    viewer = exploring()
    play(viewer, 5)
    tap(viewer, "r")
    assert "Cancel (Esc)" in words(viewer)
    rewrite(viewer)
    tap(viewer, "escape")
    assert not viewer.closed
    tap(viewer, "escape")
    assert viewer.closed


def test_a_rewrite_stops_where_the_scene_ends_and_one_that_fails_changes_nothing():
    viewer = exploring()
    play(viewer, 20)
    tap(viewer, "space")
    slide(viewer, "Rules.pike", 0.9)
    world = viewer.world
    rewrite(viewer)
    assert viewer.world is world and "ZeroDivisionError" in words(viewer)
    slide(viewer, "Rules.pike", 0.8)
    rewrite(viewer)
    assert viewer.world.digest() == fresh(5, pike=8) and viewer.playback.run.over


@pytest.mark.parametrize("made", ["by hand", "from a save", "changed after loading"])
def test_a_world_that_no_scene_makes_starts_again_from_where_it_was_given(made, tmp_path):
    world = load_scene(POND) if made != "by hand" else World(pond)
    if made == "by hand":
        world[pond.Rules], world[pond.Pond] = pond.Rules(), pond.Pond()
    elif made == "from a save":
        world.tick(3)
        world.save(tmp_path / "pond.save")
        world = World.load(tmp_path / "pond.save", POND)
    else:
        world.spawn(pond.Pond())
    twin, viewer = world.fork(), exploring(world)
    play(viewer, 10)
    press(viewer, "Rules.fed")
    rewrite(viewer)
    set_field(twin, "Rules.fed", True)
    twin.tick(10)
    assert viewer.world.digest() == twin.digest()
    press(viewer, "Copy as a command")
    assert "cannot give a command" in words(viewer)
    press(viewer, "New seed")
    assert (viewer.world.ticks, value(viewer, "Rules.fed")) == (twin.ticks - 10, True)
    assert viewer.world.seed != twin.seed


def test_a_replay_shows_the_sliders_and_takes_no_change(tmp_path):
    Run(load_scene(POND), logged=True).save(tmp_path / "run.save")
    viewer = Viewer(Playback(Replay(tmp_path / "run.save", POND)), 1280, 800)
    press(viewer, "Rules.fed")
    tap(viewer, "r")
    assert value(viewer, "Rules.fed") is False and not viewer.exploration.rewriting
    assert "Restart" not in words(viewer)


def test_its_keys_yield_to_a_scenes_own_and_do_nothing_without_sliders():
    plain = exploring(World())
    sent = plain.world.record(KeyPressed)
    tap(plain, "r", "s", "h")
    play(plain)
    assert [each.key for each in sent] == ["r", "s"] and "sliders" not in words(plain)

    world = load_scene(POND)
    world.declare(Controls({"s": "swim"}))
    viewer = exploring(world)
    tap(viewer, "s", "h")
    assert "Restart" in words(viewer) and "Ctrl+S" in words(viewer)
    place = place_of(viewer, "Rules.fed")
    tap(viewer, "s", ctrl=True)
    assert "Restart" not in words(viewer)
    click(viewer, *place)
    assert value(viewer, "Rules.fed") is False


def test_sliders_that_do_not_fit_are_reached_by_the_wheel():
    world, many = World(), make_dataclass("Many", [(f"n{n:02}", int, 0) for n in range(30)])
    world[many] = many()
    for n in range(30):
        world.declare(Slider(f"Many.n{n:02}", 0, 10))
    viewer = exploring(world)
    place, camera = place_of(viewer, "Many.n00"), viewer.camera
    assert "Many.n29" not in words(viewer)
    for _ in range(40):
        viewer.scroll(*place, -1)
    slide(viewer, "Many.n29", 1)
    assert world[many].n29 == 10 and viewer.camera == camera


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_user_does_the_save_replays_and_a_rewrite_matches_its_command(seed, tmp_path):
    chance, viewer = random.Random(seed), exploring()
    playing = [
        lambda: slide(viewer, "Rules.growth", chance.random()),
        lambda: slide(viewer, "Rules.pike", chance.choice([0.1, 0.3, 0.7, 0.9])),
        lambda: press(viewer, chance.choice([">", "Rules.fed"])),
        lambda: viewer.playback.seek(chance.randrange(viewer.playback.history.last + 1)),
        lambda: tap(viewer, "end"),
    ]
    starting = [
        lambda: slide(viewer, "stock", chance.random()),
        lambda: press(viewer, "Restart"),
        lambda: rewrite(viewer),
    ]
    for _ in range(40):
        action = chance.choice(playing * 4 + starting)
        action()
        if chance.random() < 0.6 or value(viewer, "Rules.pike") == 9:
            viewer.playback.paused = False
            for _ in range(chance.randrange(1, 30)):
                viewer.update(1 / 59)
    viewer.playback.run.save(tmp_path / "run.save")
    assert replayed(tmp_path / "run.save").finished
    command = viewer.exploration.command()
    rewrite(viewer)
    assert viewer.world.digest() in output_of(command, viewer.world.ticks)


def test_a_game_has_the_panel_in_its_debugger_and_a_loaded_slot_has_no_past_to_rewrite():
    world = load_scene(POND)
    world.declare(GameWindow())
    viewer = exploring(world)
    assert "Restart" not in words(viewer)
    tap(viewer, "f12")
    for request in SaveSlot("one"), LoadSlot("one"):
        viewer.playback.send(request)
        play(viewer, 3)
    rewrite(viewer)
    assert viewer.world is world and "Restart first" in words(viewer)
    press(viewer, "Restart")
    rewrite(viewer)
    assert viewer.world.ticks == 0 and not viewer.exploration.problem
