"""What goes into a build. The builds themselves are in slow_builds.py."""

import sys
import tomllib
from fnmatch import fnmatch

import pytest

from ecs_game.shipping.building import is_wanted
from ecs_game.shipping.contents import Contents
from ecs_game.shipping.libraries import Libraries
from tests.commands import ecs_game
from tests.scenes.files import written

FILES = """
    hero.png old/hero.png art/imp.png art/imp.json sounds/hit1.wav sounds/hit2.wav sounds/tune.ogg
    levels/one.txt levels/two.txt levels/notes.md cave.toml pyproject.toml dist/sounds/hit1.wav
    .git/a.png helper.py kit/__init__.py kit/used.py kit/unused.py
"""


def contents_of(folder, code, **more):
    for name in FILES.split():
        written(folder, "", name)
    for name, text in more.items():
        written(folder, text, name.replace("__", "/").replace("_", "."))
    (contents := Contents()).look_in(folder)
    contents.add(written(folder, code, "game.py"))
    contents.add_folders_named()
    return contents


def names(contents, folder):
    return {file.relative_to(folder).as_posix() for file in contents.files} - {"game.py"}


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('Sprite("hero.png")', "hero.png"),
        (r'Sprite("art\\imp.json")', "art/imp.json art/imp.png"),
        ('HERE / "sounds" / "tune.ogg"', "sounds/tune.ogg"),
        ('f"sounds/hit{n}.wav"', "sounds/hit1.wav sounds/hit2.wav"),
        ('"hit%d.wav" % n', "sounds/hit1.wav sounds/hit2.wav"),
        ('"sounds/" + name + ".ogg"', "sounds/tune.ogg"),
        ('HERE.glob("*.toml")', "cave.toml"),
        ('os.listdir("levels")', "levels/one.txt levels/two.txt"),
        ('load_scene("cave")', "cave.toml"),
        ('f"{a}.{b}", "*", "/", ".", ""', ""),
        ("def later():\n    import helper", "helper.py"),
        ("from kit import used", "kit/__init__.py kit/used.py"),
        ("if TYPE_CHECKING:\n    import helper", ""),
    ],
)
def test_a_game_takes_the_files_that_it_names_and_no_others(tmp_path, code, found):
    assert names(contents_of(tmp_path, code), tmp_path) == set(found.split())


def test_a_scene_leads_to_its_map_and_that_to_its_tileset_and_image(tmp_path):
    files = {
        "cave_toml": "[map]\nfile = 'maps/cave.tmx'",
        "maps__cave_tmx": '<tileset source="rock &amp; ice.tsx"/><data compression="zstd"/>',
        "maps__rock & ice_tsx": '<image source="../old/hero.png"/>',
    }
    contents = contents_of(tmp_path, '"cave.toml"', **files)
    assert names(contents, tmp_path) == {
        *("cave.toml", "maps/cave.tmx", "maps/rock & ice.tsx", "old/hero.png")
    }
    assert contents.mentions("zstd")


def test_other_modules_and_demos_are_noted_and_so_is_a_path_that_the_player_lacks(tmp_path):
    code = f"import json, kit\nfrom ecs_game.demos import poison\n{str(tmp_path / 'hero.png')!r}"
    contents = contents_of(tmp_path, code, kit__used_py="import scipy", json_py="")
    assert {each.module for each in contents.imports} == {"json", "ecs_game.demos"}
    assert (contents.demos, list(contents.absolute.values())) == (
        {"poison"},
        [tmp_path / "game.py"],
    )


def test_a_library_goes_in_only_if_the_engine_or_the_game_requires_it():
    assert {"scipy", "pandas", "typer", "pytest"} <= set(Libraries(["numpy"]).unwanted())
    assert not {"pandas", "dateutil", "pyglet", "ssl"} & set(Libraries(["pandas.io"]).unwanted())


def test_other_demos_and_the_libraries_of_the_graphics_driver_stay_out():
    def wanted(name, source="/x"):
        return is_wanted((name, source, "DATA"), ["castle"])

    assert wanted("ecs_game/demos/castle.toml") and wanted("ecs_game/demos/__init__.py")
    assert not wanted("ecs_game/demos/defence/art/logo.png")
    assert not wanted("libstdc++.so.6", "/usr/lib/libstdc++.so.6")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "../up"], "cannot name a program"),
        (["--name", "mine"], "is not an earlier build"),
        (["--include", "lost"], "--include lost: no such file"),
        (["--plugin", "lost.py"], "lost.py: no such file"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    mine = written(tmp_path, "my own", "dist/mine/notes.txt")
    result = ecs_game("build", "skirmish", *options)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    assert "needs the build extra" in ecs_game("build", "skirmish").stderr


def test_a_new_package_ships_its_art(tmp_path):
    ecs_game("new", tmp_path / "mygame")
    settings = tomllib.loads((tmp_path / "mygame/pyproject.toml").read_text())["tool"]
    patterns = settings["setuptools"]["package-data"]["*"]
    for name in "hero.png", "hit.wav", "maps/keep.tmx":
        assert any(fnmatch(name, pattern) for pattern in patterns)
