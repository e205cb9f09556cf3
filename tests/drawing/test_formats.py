"""Images, Aseprite's exports and sounds, in the forms in which people save them."""

import json
import struct
import subprocess
import zlib

import imageio_ffmpeg
import numpy as np
import pytest
import soundfile
from PIL import Image

from ecs_game import InputError
from ecs_game.drawing import Canvas, Images
from ecs_game.drawing.library import Library
from ecs_game.drawing.pictures import decode
from tests.drawing.art import aseprite

EMPTY = None


def png(path, depth, colour_type, row, clear):
    """Two pixels, and a clear colour."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, depth, colour_type, 0, 0, 0))
        + chunk(b"tRNS", struct.pack(f">{len(clear)}H", *clear))
        + chunk(b"IDAT", zlib.compress(b"\0" + bytes.fromhex(row)))
        + chunk(b"IEND", b"")
    )
    return path


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "clear", "other"),
    [
        (1, 0, "80", [1], 0),
        (1, 0, "40", [0], 255),
        (2, 0, "90", [2], 85),
        (4, 0, "f3", [15], 51),
        (8, 0, "0f33", [15], 51),
        (16, 0, "fffffffe", [65535], 255),
        (8, 2, "010203333333", [1, 2, 3], 51),
        (16, 2, "100120023003333333333333", [0x1001, 0x2002, 0x3003], 51),
    ],
)
def test_only_the_clear_colour_of_a_png_is_clear(tmp_path, depth, colour_type, row, clear, other):
    [[first, second]] = (
        Library().picture(png(tmp_path / "a.png", depth, colour_type, row, clear)).pixels
    )
    assert (first[3], second.tolist()) == (0, [other, other, other, 255])


def exported(path, names, tags=(), **meta):
    tags = [{"name": name, "from": first, "to": last} for name, first, last in tags]
    document = aseprite(path, tags, [100] * len(names))
    # Written out, since two frames may have one name.
    pairs = zip(names, document["frames"].values(), strict=True)
    frames = ", ".join(f'"{name}": {json.dumps(frame)}' for name, frame in pairs)
    path.write_text(f'{{"frames": {{{frames}}}, "meta": {json.dumps(document["meta"] | meta)}}}')
    return path


def usual(*ends):
    return [f"hero {end}.aseprite" for end in ends]


def played(path):
    picture = Library().picture(path)
    return {
        name: [frame if picture.boxes[frame].any() else EMPTY for frame in each.frames.tolist()]
        for name, each in picture.animations.items()
    }


@pytest.mark.parametrize(
    ("names", "tags", "frames"),
    [
        (usual(0, 2, 3), [("a", 2, 2)], [[1]]),
        (usual(0, 2, 3), [("a", 0, 2), ("b", 1, 1)], [[0, EMPTY, 1], [EMPTY]]),
        (usual(1, 2), [("a", 1, 1)], [[0]]),
        (usual(0, 1, 2), [("a", 1, 1), ("b", 2, 3)], [[1], [2, EMPTY]]),
        (["0", "2", "3"], [("a", 2, 3)], [[1, 2]]),
        (["hero1", "hero2", "hero3"], [("a", 1, 2)], [[1, 2]]),
        (["a_0", "a_1", "b_0"], [("a", 0, 1), ("b", 2, 2)], [[0, 1], [2]]),
        (["a", "a", "b"], [("a", 0, 1), ("b", 2, 2)], [[0, 1], [2]]),
        (usual("#a 0", "#a 1", "#b 0", "#b 1"), [("a", 1, 2), ("b", 2, 3)], [[0, 1], [2, 3]]),
        (usual("(body) 0", "(body) 2", "(hat) 0"), [("a", 2, 2)], [[1]]),
        ([*usual(0, 1), "imp 0.ase", "imp 1.ase"], [("a", 0, 1), ("b", 0, 1)], [[0, 1], [2, 3]]),
    ],
    ids=[
        "after an empty one",
        "with an empty one",
        "first empty",
        "last empty",
        "bare numbers",
        "counted from 1",
        "counted in each tag",
        "no numbers",
        "split tags",
        "split layers",
        "two sprites",
    ],
)
def test_a_tag_plays_the_frames_that_it_does_in_aseprite(tmp_path, names, tags, frames):
    assert list(played(exported(tmp_path / "hero.json", names, tags)).values()) == frames


def test_tags_that_an_older_aseprite_has_moved_are_not_moved_again(tmp_path):
    tags = [("gone", 1, 0), ("walk", 1, 2)]
    path = exported(tmp_path / "hero.json", usual(0, 2, 3), tags, version="1.2.25-x64")
    assert played(path) == {"walk": [1, 2]}


def test_the_export_of_one_tag_is_not_taken_for_the_whole_sprite(tmp_path):
    path = exported(tmp_path / "hero.json", usual(0, 1, 2), [("idle", 0, 0), ("walk", 1, 3)])
    with pytest.raises(InputError, match=r"hero\.json: the tag 'walk' .* export all of them"):
        played(path)


def test_inner_padding_is_no_part_of_a_frame_and_the_image_need_not_be_named(tmp_path):
    document = aseprite(path := tmp_path / "hero.json")
    del document["meta"]["image"]
    for frame in document["frames"].values():
        frame["spriteSourceSize"] = {"x": 1, "y": 2, "w": 2, "h": 2}
    path.write_text(json.dumps(document))
    (canvas := Canvas()).images(path, 0, 0, 1)
    picture = canvas.drawn(Images).pictures[0][0]
    assert (picture.boxes[1].tolist(), picture.cells[1].tolist()) == ([5, 1, 2, 2], [4, -1, 4, 4])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("a.wav", f"-c:a pcm_{kind}") for kind in ("u8", "s24le", "s32le", "f32le", "mulaw")),
        ("a.wav", "-ar 96000"),
        ("a.wav", "-c:a adpcm_ms"),
        ("a.ogg", "-c:a libvorbis"),
        ("a.ogg", "-c:a libopus"),
        ("a.mp3", "-q:a 4 -metadata title=Zoë"),
        ("Zoë.MP3", "-write_xing 0"),
        ("a.flac", ""),
        ("misnamed.wav", "-f mp3"),
    ],
)
def test_a_sound_keeps_its_length_pitch_loudness_and_sides(tmp_path, name, options):
    time = np.arange(24000) / 48000
    soundfile.write(tmp_path / "in.wav", np.outer(np.sin(2 * np.pi * 440 * time), [0.5, 0]), 48000)
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", "in.wav", *options.split(), name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    clip = Library().cue(tmp_path / name).clip
    left, right = clip.samples.T / 2**15
    seconds = len(left) / clip.rate
    assert seconds == pytest.approx(0.5, abs=0.06)
    assert abs(np.fft.rfft(left)).argmax() / seconds == pytest.approx(440, abs=3)
    assert (left.std(), right.std()) == pytest.approx((0.35, 0), abs=0.04)


@pytest.mark.parametrize(
    ("options", "start", "end"),
    [
        ("-metadata title=Zoë", b"", b""),
        ("-id3v2_version 0", bytes(300), b"TAG" + bytes(125)),
        ("-ar 22050 -ac 2 -id3v2_version 0", b"", b""),
        ("-ar 8000", b"", bytes(3000)),
        ("-ac 2", b"", b"\xff\xfb\x90\x00 and no more"),
    ],
    ids=["tagged", "padded", "low rate", "padded at the end", "cut short"],
)
@pytest.mark.parametrize("step", [1, -1], ids=["loud first", "silent first"])
def test_a_variable_rate_mp3_with_no_length_is_read_whole(
    tmp_path, capfd, monkeypatch, options, start, end, step
):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 44100)
    soundfile.write(tmp_path / "in.wav", np.append(noise, np.zeros(3 * 44100))[::step], 44100)
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", "in.wav", "-q:a", "0", "-write_xing", "0"]
    subprocess.run(
        [*command, *options.split(), "a.mp3"], cwd=tmp_path, check=True, capture_output=True
    )
    (path := tmp_path / "b.mp3").write_bytes(start + (tmp_path / "a.mp3").read_bytes() + end)
    monkeypatch.setattr("ecs_game.drawing.sounds._MOST_SAMPLES", 9 * 44100)
    clip = Library().cue(path).clip
    assert len(clip.samples) / clip.rate == pytest.approx(4.1, abs=0.13)
    assert capfd.readouterr().err == ""
    monkeypatch.setattr("ecs_game.drawing.sounds._MOST_SAMPLES", 30000)
    with pytest.raises(InputError, match="is longer than"):
        Library().cue(tmp_path / "a.mp3")


def test_mp3_files_that_were_joined_are_both_read(tmp_path):
    soundfile.write(path := tmp_path / "a.mp3", np.sin(np.arange(44100) / 9) / 2, 44100)
    assert len(Library().cue(path).clip.samples) == 44100
    (joined := tmp_path / "b.mp3").write_bytes(path.read_bytes() * 2)
    assert len(Library().cue(joined).clip.samples) / 44100 == pytest.approx(2.1, abs=0.1)


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_long_or_damaged_profile_does_not_spoil_a_png(tmp_path, is_damaged):
    profile = b"profile" if is_damaged else bytes(3_000_000)
    Image.new("RGBA", (1, 1), (1, 2, 3, 4)).save(path := tmp_path / "a.png", icc_profile=profile)
    data = path.read_bytes()
    data = data.replace(b"ICC Profile", b"icc profile") if is_damaged else data
    assert decode(data, path).tolist() == [[[1, 2, 3, 4]]]


def test_surround_sound_is_mixed_down_and_what_is_too_loud_does_not_wrap(tmp_path):
    soundfile.write(tmp_path / "a.wav", [[0, 0, 1.5, 0, 0, 0], [2] * 6, [-2] * 6], 8000, "FLOAT")
    assert Library().cue(tmp_path / "a.wav").clip.samples.tolist() == [[8192], [32767], [-32768]]
