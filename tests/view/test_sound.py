import gc
from dataclasses import dataclass

import pytest

from ecs_game import InputError, World, batch, event
from ecs_game.components import KeyPressed
from ecs_game.drawing import Assets, Look, Sound, paint
from ecs_game.view.asset_check import check_files
from ecs_game.view.rendering.surface import Surface
from ecs_game.view.sound.mixer import Mixer
from ecs_game.view.sound.speaker import PygletSpeaker
from tests.drawing.art import beep
from tests.view.users import play, tap, viewing


@event
class Bang:
    size: int = 1


@dataclass
class Voice:
    file: str
    volume: float
    playing: bool = True

    def stop(self):
        self.playing = False


class Ear:
    """A speaker on which every sound lasts a second."""

    def __init__(self):
        self.voices, self.now = [], 0.0

    def seconds(self, clip):
        return 1.0

    def play(self, clip, volume, loop):
        self.voices.append(Voice(clip.path.stem, volume))
        return self.voices[-1]

    def playing(self):
        return [voice.file for voice in self.voices if voice.playing]


@pytest.fixture
def world(tmp_path):
    world = World()
    world.declare(Assets(tmp_path))
    for name in ("bang", "hum", "zap"):
        beep(tmp_path / f"{name}.wav")
    return world


def listening(world):
    ear = Ear()
    return viewing(world, mixer=Mixer(ear, lambda: ear.now)), ear


def bang_at(*ticks):
    return lambda world: world.ticks in ticks and world.send(batch(Bang, size=[1, 5, 5]))


def test_paint_has_the_sounds_of_the_last_ticks_events_and_of_the_looks(world):
    world.add_system(bang_at(0))
    world.declare(Sound("bang.wav", on=Bang, volume=0.5))
    world.declare(Sound("zap.wav", on=Bang, when=lambda bang: bang.size > 5))
    world.declare(Sound("hum.wav", volume=0.5))
    world.declare(Look(lambda world, canvas: canvas.screen.sound("hum.wav", 0.5, loop=True)))
    heard = []
    for _ in range(2):
        world.tick()
        heard.append([(cue.file, cue.volume) for cue in paint(world).sounds])
    assert heard == [[("hum.wav", 0.25), ("bang.wav", 0.5)], [("hum.wav", 0.25)]]


def test_an_event_sounds_once_however_frames_and_ticks_fall(world):
    world.add_system(bang_at(1, 9))
    world.declare(Sound("bang.wav", on=Bang))
    world.declare(Sound("zap.wav", on=KeyPressed))
    viewer, ear = listening(world)
    tap(viewer, "x")
    viewer.update(5 / 60)
    viewer.frame()
    assert sorted(ear.playing()) == ["bang", "zap"]
    for _ in range(10):
        play(viewer)
        viewer.frame()
    assert sorted(ear.playing()) == ["bang", "bang", "zap"]


def test_nothing_sounds_on_a_rewind_a_scrub_or_a_step_through_the_history(world):
    world.add_system(bang_at(3))
    world.declare(Sound("bang.wav", on=Bang))
    world.declare(Look(lambda world, canvas: canvas.sound("zap.wav", key=world.ticks // 5)))
    viewer, ear = listening(world)
    play(viewer, 9)
    assert ear.playing() == ["zap", "bang", "zap"]
    for key in ["home", *["period"] * 9, "comma", "bracketleft", "bracketright", "home", "end"]:
        tap(viewer, key)
        viewer.frame()
        viewer.frame()
    assert len(ear.voices) == 3
    tap(viewer, "space")
    play(viewer)
    assert len(ear.voices) == 4


def test_a_sound_has_only_its_voices_and_gets_them_back_as_they_end(world):
    world.add_system(bang_at(*range(99)))
    world.declare(Sound("bang.wav", on=Bang, voices=2))
    viewer, ear = listening(world)
    play(viewer, 5)
    assert len(ear.voices) == 2
    ear.now = 2
    play(viewer)
    assert [voice.playing for voice in ear.voices] == [False, False, True]


def test_all_sounds_together_have_sixteen_voices(world):
    world.add_system(bang_at(*range(99)))
    world.declare(Sound("bang.wav", on=Bang, voices=16))
    world.declare(Sound("zap.wav", on=Bang, voices=16))
    viewer, ear = listening(world)
    play(viewer, 20)
    assert len(ear.voices) == 16


def test_a_loop_plays_while_it_is_asked_for_but_not_paused_or_muted(world):
    def hum(world, canvas):
        if world.ticks < 8:
            canvas.sound("hum.wav", world.ticks / 10, loop=True)

    world.declare(Look(hum))
    viewer, ear = listening(world)
    play(viewer, 3)
    assert ear.voices == [Voice("hum", 0.3)]
    heard = []
    for key in ("space", "space", "m", "m"):
        tap(viewer, key, ctrl=True)
        play(viewer)
        heard.append(ear.playing())
    assert heard == [[], ["hum"], [], ["hum"]]
    play(viewer, 2)
    assert ear.playing() == []


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "'boom.wav': no such file"),
        (lambda path: path.write_bytes(b""), "boom.wav: cannot be played .it is cut short"),
        (lambda path: path.write_bytes(b"ID3" + bytes(99)), "boom.wav: cannot be played .*16-bit"),
        (lambda path: beep(path, seconds=0), "boom.wav: has no sound"),
    ],
)
def test_a_bad_sound_is_refused_before_the_run(world, tmp_path, make, message):
    make(tmp_path / "boom.wav")
    world.declare(Sound("boom.wav", on=Bang))
    with pytest.raises(InputError, match=message):
        check_files(world)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"on": Bang()}, "event's class"), ({"volume": 50}, "0 to 1"), ({"voices": 0}, "1 to 16")],
)
def test_a_bad_declaration_is_refused_where_it_is_made(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Sound("bang.wav", **options)


@pytest.fixture
def pyglet_speaker(opengl, monkeypatch):
    import pyglet

    monkeypatch.setattr(pyglet.options, "audio", ("silent",))
    with Surface():
        yield PygletSpeaker()
        gc.collect()


def test_pyglet_plays_a_wav_and_names_a_file_that_it_cannot(world, tmp_path, pyglet_speaker):
    (tmp_path / "song.m4a").write_text("la la")
    world.declare(Sound("bang.wav"))
    world.declare(Sound("song.m4a"))
    wav, other = check_files(world)
    voice = pyglet_speaker.play(wav, 0.5, loop=False)
    assert (pyglet_speaker.seconds(wav), voice.volume, voice._player.playing) == (0.1, 0.5, True)
    voice.stop()
    assert not voice._player.playing
    with pytest.raises(InputError, match=r"song\.m4a: is damaged, or"):
        pyglet_speaker.seconds(other)


def test_an_unplugged_device_gets_one_warning_and_the_game_goes_on(
    world, pyglet_speaker, monkeypatch, caplog
):
    def unplugged(*_):
        raise OSError("no such device")

    monkeypatch.setattr("pyglet.media.drivers._audio_driver.create_audio_player", unplugged)
    world.add_system(bang_at(0, 1))
    world.declare(Sound("bang.wav", on=Bang))
    viewer = viewing(world, mixer=(mixer := Mixer(pyglet_speaker)))
    play(viewer, 3)
    mixer.stop()
    assert (world.ticks, caplog.text.count("no such device")) == (3, 1)
