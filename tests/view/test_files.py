"""Screenshots and recordings."""

import gc
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from PIL import Image, ImageSequence

from ecs_game import InputError
from ecs_game.view import Recording, check_screenshot, screenshot
from ecs_game.view.rendering.camera import Camera
from tests.commands import ecs_game, ecs_game_process, without_a_display
from tests.view.toy import SQUARE, toy

pytestmark = pytest.mark.usefixtures("opengl")
SIZE = (320, 240)


def square_at(picture):
    """The x of the toy's square, in metres."""
    pixels = np.asarray(picture).astype(int)
    _, columns = (abs(pixels - SQUARE).max(axis=2) < 60).nonzero()
    return Camera.framing(toy(), *pixels.shape[1::-1]).to_world(columns.mean() + 0.5, 0)[0]


def record(path, ticks, hz=60, **options):
    world = toy(hz=hz)
    with Recording(path, size=SIZE, **options) as recording:
        for _ in range(ticks):
            world.tick()
            recording.capture(world)


def test_a_screenshot_is_opaque_shows_the_world_and_changes_nothing(tmp_path):
    world = toy()
    for size in [SIZE, (640, 300)]:
        world.tick(20)
        digest = world.digest()
        screenshot(world, tmp_path / "shot.PNG", size=size)
        with Image.open(tmp_path / "shot.PNG") as picture:
            assert (picture.mode, picture.size) == ("RGB", size)
            assert square_at(picture) == pytest.approx(10 + world.ticks, abs=0.5)
        assert world.digest() == digest


def test_a_gif_plays_at_the_worlds_pace_and_ends_on_its_last_tick(tmp_path):
    record(tmp_path / "film.gif", 30)
    with Image.open(tmp_path / "film.gif") as film:
        assert (film.info["duration"], film.info["loop"]) == (50, 0)
        places = [square_at(frame.convert("RGB")) for frame in ImageSequence.Iterator(film)]
    assert places == pytest.approx([*range(11, 40, 3), 40], abs=0.5)


@pytest.mark.parametrize(("hz", "speed", "frames"), [(10, 1, 20), (20, 5, 3)])
def test_frames_are_repeated_or_left_out_to_keep_the_pace(tmp_path, hz, speed, frames):
    record(tmp_path / "film.gif", 10, hz, speed=speed)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == frames


def test_what_moves_in_a_gif_leaves_no_trail(tmp_path):
    record(tmp_path / "film.gif", 60)
    world = toy()
    world.tick(60)
    screenshot(world, tmp_path / "last.png", size=SIZE)
    with Image.open(tmp_path / "film.gif") as film, Image.open(tmp_path / "last.png") as last:
        film.seek(film.n_frames - 1)
        error = abs(np.asarray(film.convert("RGB"), int) - last).max(axis=2)
    assert not error[:200, :120].any()
    assert error.max() < 48


def test_an_mp4_holds_the_run(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    record(tmp_path / "film.mp4", 20)
    about, *frames = ffmpeg.read_frames(str(tmp_path / "film.mp4"))
    assert (about["fps"], about["size"]) == (30, SIZE)
    places = [square_at(Image.frombytes("RGB", SIZE, frame)) for frame in frames]
    assert places == pytest.approx([*range(11, 30, 2), 30], abs=0.5)


def test_memory_does_not_grow_with_the_length_of_a_film(tmp_path):
    world, used = toy(hz=20), []
    with Recording(tmp_path / "film.gif", size=SIZE) as recording:
        tracemalloc.start()
        try:
            for _ in range(2):
                for _ in range(20):
                    world.tick()
                    recording.capture(world)
                gc.collect()
                used.append(tracemalloc.get_traced_memory()[0])
        finally:
            tracemalloc.stop()
        (partial,) = tmp_path.iterdir()
        assert partial.stat().st_size > 10_000, "frames go to the disk as they come"
    assert used[1] - used[0] < 2 * SIZE[0] * SIZE[1]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda folder: check_screenshot(folder / "a.jpg"), r"must end in \.png"),
        (lambda folder: check_screenshot(folder / "no" / "a.png"), "there is no folder"),
        (lambda folder: screenshot(toy(), folder / "a.png", size=(0, 5)), "from 64 to 8192"),
        (lambda folder: Recording(folder / "a.avi"), r"must end in \.gif or \.mp4"),
        (lambda folder: Recording(folder / "no" / "a.gif"), "there is no folder"),
        (lambda folder: Recording(folder / "a.gif", speed=0), "speed must be"),
        (lambda folder: Recording(folder / "a.mp4", size=(101, 100)), "must be even"),
        (lambda folder: record(folder / "a.gif", 0), "no tick was run"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(tmp_path, attempt, message):
    with pytest.raises(InputError, match=message):
        attempt(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_mp4_without_its_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(InputError, match=r"pip install .*\[video\]"):
        Recording(tmp_path / "film.mp4")


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
@pytest.mark.parametrize(("error", "kept"), [(ZeroDivisionError, True), (KeyboardInterrupt, False)])
def test_a_crash_keeps_the_earlier_file_and_ctrl_c_keeps_the_film(tmp_path, suffix, error, kept):
    if suffix == ".mp4":
        pytest.importorskip("imageio_ffmpeg")
    path = tmp_path / f"film{suffix}"
    path.write_bytes(b"earlier")
    with pytest.raises(error), Recording(path, size=SIZE) as recording:
        recording.capture(toy())
        raise error
    assert (path.read_bytes() == b"earlier") == kept
    assert list(tmp_path.iterdir()) == [path]


FULL_DISK = """
import resource, sys
from ecs_game import InputError
from ecs_game.view import screenshot
from tests.view.test_files import record, toy

screenshot(toy(), sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for path in sys.argv[2:]:
    try:
        screenshot(toy(), path) if path.endswith(".png") else record(path, 30)
    except InputError as error:
        print(error)
"""


def test_a_failed_write_names_the_file_and_keeps_the_earlier_one(tmp_path, pytestconfig):
    pytest.importorskip("resource")
    pytest.importorskip("imageio_ffmpeg")
    paths = [tmp_path / name for name in ("a.gif", "a.mp4", "a.png")]
    for path in paths:
        path.write_bytes(b"earlier")
    command = [sys.executable, "-c", FULL_DISK, tmp_path / "first.png", *paths]
    lines = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True).splitlines()
    assert [line.split(": ")[0] for line in lines] == [f"cannot write {path}" for path in paths]
    assert [path.read_bytes() for path in paths] == [b"earlier"] * 3
    assert len(list(tmp_path.iterdir())) == 4


@without_a_display
def test_the_command_line_draws_without_a_display_and_exits_cleanly(tmp_path):
    options = ["--ticks", 6, "--screenshot", "a.png", "--record", "a.gif"]
    done = ecs_game_process("run", sys.modules[toy.__module__].__file__, *options, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "There is no display, so this runs headless.\n")
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.gif") as film:
        assert square_at(picture) == pytest.approx(16, abs=0.5)
        assert film.n_frames == 3


def test_a_prefabs_missing_image_stops_a_run_with_pictures_and_warns_one_without(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text('size = [9, 9]\n[prefabs.orc]\nSprite = { image = "orc.png" }')
    command = ["run", scene, "--headless", "--ticks", 1]
    warned = ecs_game(*command)
    assert (warned.exit_code, "warning: 'orc.png': no such file" in warned.stderr) == (0, True)
    refused = ecs_game(*command, "--record", tmp_path / "film.gif")
    assert (refused.exit_code, "error: 'orc.png': no such file" in refused.stderr) == (2, True)
