"""A file that is not a whole save is refused quickly, in one line, and with little memory."""

import json
import os
import random
import re
import struct
import tracemalloc
import zipfile

import pytest

from ecs_game import InputError, World
from ecs_game.components import KeyPressed
from ecs_game.runs import Replay, Run
from ecs_game.saves import limits, migrations
from tests.saves import everything
from tests.saves.everything import Box
from tests.saves.files import edit, members_of, write_members

LARGE_ALLOCATION = 16 << 20


@pytest.fixture
def saved(path):
    """The digest of a run that is now in the file."""
    run = Run(everything.make(), logged=True)
    run.send(KeyPressed("a"))
    run.step()
    run.save(path)
    return run.world.digest()


@pytest.fixture
def little_memory():
    tracemalloc.start()
    yield
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < LARGE_ALLOCATION


def outcome(path):
    """The digest that loading and replaying each give, or "refused"."""

    def replayed():
        replay = Replay(path, everything)
        replay.step()
        assert replay.finished
        return replay.world

    results = set()
    for load in (lambda: World.load(path, everything), replayed):
        try:
            results.add(load().digest())
        except InputError as error:
            assert str(error).isprintable()
            results.add("refused")
    return results


def cut(content, rng):
    start = rng.randrange(len(content))
    del content[start : rng.choice([len(content), start + rng.randint(1, 100)])]


def flipped(content, rng):
    # Half of them among the directory at the end, which no checksum covers.
    for _ in range(rng.randint(1, 3)):
        content[-rng.randint(1, rng.choice([450, len(content)]))] ^= rng.randint(1, 255)


def false_size(content, rng):
    sizes = {
        b"PK\x03\x04": [18, 22, 26],
        b"PK\x01\x02": [20, 24, 28, 42],
        b"PK\x05\x06": [8, 12, 16],
    }
    places = [
        m.start() + at for sign in sizes for m in re.finditer(sign, content) for at in sizes[sign]
    ]
    size = rng.choice([0, 1, 200 << 20, 2**31 - 1, 2**32 - 1, rng.getrandbits(32)])
    struct.pack_into("<I", content, rng.choice(places), size)


@pytest.mark.parametrize("mutate", [cut, flipped, false_size])
def test_a_mutated_save_loads_the_same_world_or_is_refused(path, saved, mutate, little_memory):
    whole, rng, seen = path.read_bytes(), random.Random(1), set()
    for _ in range(25):
        mutate(content := bytearray(whole), rng)
        path.write_bytes(content)
        seen |= outcome(path)
    assert {"refused"} <= seen <= {"refused", saved}


def places_in(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places_in(node[key])


def test_nonsense_in_a_sound_zip_file_never_gives_a_traceback(path, saved):
    members, rng, refused = members_of(path), random.Random(2), 0
    nonsense = [
        None,
        -1,
        0,
        3,
        2**40,
        10**30,
        1.5,
        "",
        "Box",
        "Colour",
        "\x1b[2J",
        [],
        {},
        {"ref": 0},
    ]
    for _ in range(100):
        name = rng.choice(["world.json"] * 5 + ["save.json"])
        node, key = rng.choice(list(places_in(document := json.loads(members[name]))))
        node[key] = rng.choice(nonsense)
        write_members(path, members | {name: json.dumps(document)})
        try:
            World.load(path, everything).digest()
        except InputError as error:
            refused += 1
            assert str(error).isprintable()
    assert refused > 30


def test_a_false_count_or_shape_allocates_nothing(path, saved, little_memory):
    whole = path.read_bytes()
    array = {"array": "<f8", "shape": [2**30, 2**30], "order": "C", "offset": 0}
    for change in (
        lambda world: world["entities"].update(count=limits.ENTITIES),
        lambda world: world["entities"].update(count=10**12),
        lambda world: world["components"]["Row"]["values"].update(count=limits.EVENTS),
        lambda world: world["events"]["Bell"]["values"].update(count=limits.EVENTS),
        lambda world: world["resources"]["Diary"]["fields"].update(entries=array),
        lambda world: world.update(array_bytes=2**31),
    ):
        path.write_bytes(whole)
        edit(path, "world.json", change)
        with pytest.raises(InputError, match="damaged"):
            World.load(path, everything)


def test_a_high_next_id_takes_no_memory(path, saved, little_memory):
    edit(path, "world.json", lambda world: world.update(next_id=2**60))
    assert World.load(path, everything).spawn() == 2**60


@pytest.mark.parametrize("member", ["save.json", "world.json", "world.bin"])
def test_a_small_file_that_unpacks_to_a_large_one_is_refused(path, saved, member, little_memory):
    members = members_of(path)
    del members[member]
    write_members(path, members)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(24):
            file.write(b" " * limits.MIB)
    with pytest.raises(InputError, match=r"too large|not the size"):
        World.load(path, everything)


def test_a_world_that_packs_very_well_still_loads(reloaded):
    world, text = World(everything), "a" * (limits.FREELY_PACKED_JSON_BYTES + 1)
    world.spawn(Box(text))
    assert reloaded(world, everything).get(1, Box).content == text


@pytest.mark.parametrize("limit", ["JSON_BYTES", "ARRAY_BYTES"])
def test_a_size_limit_holds_for_saving_as_for_loading(path, saved, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    for action in (lambda: World.load(path, everything), lambda: everything.make().save(path)):
        with pytest.raises(InputError, match=r"too large.*the limit is 100"):
            action()


def test_a_huge_file_is_refused_unread(path, saved):
    os.truncate(path, limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="too large"):
        World.load(path)
    path.unlink()


def test_what_is_not_a_save_is_called_what_it_is(path, saved, tmp_path):
    whole = path.read_bytes()
    write_members(tmp_path / "other.zip", {"readme.txt": "hello"})
    for content, cause in [
        (b"", "it is empty"),
        (b"\x80\x04K\x01.", "not an ecs-game save"),
        (whole[:2], "cut short"),
        (whole[:-1], "cut short"),
        ((tmp_path / "other.zip").read_bytes(), "not an ecs-game save"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=f"cannot load .*world.save: .*{cause}"):
            World.load(path)
    for other, cause in (
        (tmp_path, "a folder"),
        (tmp_path / "x", "no such file"),
        (os.devnull, "not a file"),
    ):
        with pytest.raises(InputError, match=cause):
            World.load(other)


def test_json_nested_without_end_is_refused(path, saved):
    write_members(path, members_of(path) | {"world.json": "[" * 100_000})
    with pytest.raises(InputError, match="nested too deeply"):
        World.load(path, everything)


def test_a_newer_format_is_refused_whatever_else_has_changed(path):
    write_members(path, {"save.json": '{"format": "ecs-game save", "version": 99, "new": 1}'})
    with pytest.raises(InputError, match=r"format 99, from a newer release.*upgrade"):
        World.load(path)


def test_an_unknown_key_is_not_dropped(path, saved):
    edit(path, "world.json", lambda world: world.update(weather="rain"))
    with pytest.raises(InputError, match="unknown field `weather`"):
        World.load(path, everything)


def test_an_older_format_goes_through_each_migration(path, saved, monkeypatch):
    edit(path, "world.json", lambda world: world.update(frames=world.pop("ticks")))

    def rename(name, document):
        return {"ticks" if key == "frames" else key: value for key, value in document.items()}

    monkeypatch.setitem(migrations.STEPS, migrations.VERSION, rename)
    monkeypatch.setattr(migrations, "VERSION", migrations.VERSION + 1)
    assert World.load(path, everything).digest() == saved


def test_members_that_share_their_bytes_are_refused_without_a_warning(tmp_path, recwarn):
    World().save(path := tmp_path / "a.save")
    content = bytearray(path.read_bytes())
    # The last entry of the directory now points to the first member.
    entry = content.rindex(b"PK\x01\x02")
    content[entry + 42 : entry + 46] = bytes(4)
    path.write_bytes(content)
    with pytest.raises(InputError, match="two of its members are in the same place"):
        World.load(path)
    assert not recwarn
