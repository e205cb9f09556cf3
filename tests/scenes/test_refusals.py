"""Each mistake gets one line: the file, the key, the cause and the nearest valid name."""

import tracemalloc

import pytest

from ecs_game.scenes import load_scene
from ecs_game.scenes.text import MAX_BYTES
from tests.scenes.files import SKIRMISH, edited, refusal, written

# fmt: off
MISTAKES = [
    ("Weapon", "Wepon", "prefabs.archer.Wepon: no such component; did you mean Weapon?"),
    ("damage", "damge", "prefabs.archer.Weapon.damge: no such field; did you mean damage?"),
    ("title", "titel", "titel: no such key; did you mean title?"),
    ("count", "cuont", "spawn.red.cuont: no such component; did you mean count?"),
    ("Neutral", "Xyzzy", "spawn.tree.Xyzzy: no such component among the plugins in use; choose"),
    ("Neutral", "seed", "spawn.tree.seed: no such component"),
    ('"archer"', '"archr"', 'spawn.red.prefab: no prefab named "archr"; did you mean archer?'),
    ('"combat"', '"combt"', 'plugins: no plugin named "combt"; did you mean combat?'),
    ("40.0", '"1,5"', 'prefabs.archer.Weapon.damage: must be a number, not "1,5"; write it with'),
    ("40.0", '"40"', 'prefabs.archer.Weapon.damage: must be a number, not "40"; leave out the'),
    ("40.0", "true", "prefabs.archer.Weapon.damage: must be a number, not true"),
    ("40.0", "nan", "prefabs.archer.Weapon.damage: must be a finite number, not nan"),
    ("40.0", "-inf", "prefabs.archer.Weapon.damage: must be a finite number, not -inf"),
    ("40.0", "9" * 400, "prefabs.archer.Weapon.damage: must be a finite number, not a number th"),
    ("40.0", "9" * 5000, "a number has too many digits"),
    ("40.0", "-1", "prefabs.archer.Weapon.damage: must be at least 0, not -1"),
    ("count = 3", "count = -3", "spawn.red.count: must be at least 0, not -3"),
    ("count = 3", "count = 2.5", "spawn.red.count: must be a whole number, not 2.5"),
    ("count = 3", "count = 1e30", "spawn.red.count: must fit in 64 bits"),
    ("seed = 7", "seed = 2026-01-01", "seed: must be a whole number, not 2026-01-01"),
    ("seed = 7", "hz = 0", "hz: must be at least 0.001, not 0"),
    ("seed = 7", 'edge = "warp"', 'edge: no Edge named "warp"; did you mean wrap?'),
    ("size = [100, 50]", 'edge = "wrap"', "edge: needs a size"),
    ("size = [100, 50]", 'size = [90, 50]\nedge = "stop"', "spawn.blue.area: lies outside the"),
    ("[100, 50]", "[100, 0]", "size[1]: must be more than 0, not 0"),
    ("[100, 50]", "100", "size: must be a list of 2 in square brackets, not 100"),
    ("[0, 0, 40, 50]", "[0, 0, 40,5, 50]", "spawn.red.area: must have 4 items, not 5"),
    ("[0, 0, 40, 50]", "[40, 0, 0, 50]", "spawn.red.area: is [x0, y0, x1, y1], so x1 must be"),
    ("[0, 0, 40, 50]", "[-1e308, 0, 1e308, 1]", "spawn.red.area: is too large"),
    ("count = 3", "Position = {}", "spawn.red.area: a group has an area or a Position, not both"),
    ("count = 3", "Neutral = {}", "spawn.red: an entity cannot have both Neutral and FactionMem"),
    ("count = 3", "Health.current = 500", "spawn.red.Health: Health.current must be from 0 to 120"),
    ("count = 3", "Timer = {}", "spawn.red.Timer: needs a value for seconds"),
    ("count = 3", "Level = 7", "spawn.red.Level: must be a table of fields, such as { value = ."),
    ("count = 3", "Died = {}", "spawn.red.Died: Died is an event, not a component"),
    ("count = 3", "Outcome = {}", "spawn.red.Outcome: Outcome is a resource, not a component"),
    ("count = 3", 'Appearance.colour = "rde"', "spawn.red.Appearance.colour: 'rde' is not a col"),
    ("count = 3", "count = 3\nCount = 4", "spawn.red.Count: given twice, also as count"),
    ("range = 20.0", "Damage = 1", "prefabs.archer.Weapon.Damage: given twice, also as damage"),
    ("[spawn.blue]", "[spawn.Red]", "spawn.Red: differs from red only in case"),
    ("[spawn.blue]", "[Spawn.blue]", "Spawn: given twice, also as spawn"),
    ('["blue"]', '["Red"]', 'spawn.blue.FactionMember: the faction "Red" differs only in case'),
    ('["blue"]', '["red "]', 'spawn.blue.FactionMember: the faction "red " differs only in case'),
    ('["blue"]', '"a, b"', 'spawn.blue.FactionMember.factions: "a, b" could be one name or sev'),
    ('["blue"]', "[1]", "spawn.blue.FactionMember.factions: a faction's name is text, not 1"),
    ("[spawn.tree]", "[spawn.x]\n[spawn.tree]", "spawn.x: spawns nothing"),
    ("[prefabs.archer]", "[[prefabs]]", "prefabs: each needs a name: write [prefabs.NAME]"),
    ("[spawn.red]", "[prefabs.x]\nNeutral = {}\nFactionMember = {}\n[spawn.red]", "prefabs.x: an"),
    ("[spawn.red]", "[resources.Bounds]\n[spawn.red]", "resources.Bounds: set this with size and"),
    ("[spawn.red]", "[resources.Level]\n[spawn.red]", "resources.Level: Level is a component"),
]
SLIPS = [
    ("count = 3", "count = 1,5", "line 12, in [spawn.red]: count = 1,5: write a number with a dec"),
    ("40.0", "1,5", "line 8, in [prefabs.archer]: Weapon = { damage = 1,5, range = 20.0 }: write"),
    ("count = 3", "count = .5", "line 12, in [spawn.red]: count = .5: a decimal point needs"),
    ("count = 3", "count = 3 m", "line 12, in [spawn.red]: count = 3 m: write a number without"),
    ("count = 3", "count: 3", "line 12, in [spawn.red]: count: 3: write key = value"),
    ("count = 3", "count = 3\ncount = 4", "line 13, in [spawn.red]: count = 4: this key or table"),
    ("[spawn.blue]", "[spawn.red]", "line 16: [spawn.red]: this key or table is given twice"),
    ('"archer"', "archer", "line 11, in [spawn.red]: prefab = archer: put text in quotes"),
    ('"Skirmish"', "\u201cA\u201d", "line 1: title = \u201cA\u201d: use straight quotes"),
    ("seed = 7", "seed = True", "line 2: seed = True: write true and false in lower case"),
    ("title", "```toml\ntitle", "line 1: ```toml: this line is Markdown; take it out"),
    ("seed = 7", "// seed", "line 2: // seed: a comment begins with #"),
    ("Neutral = {}", "Neutral = [", "line 26, in [spawn.tree]: Neutral = [: not valid TOML"),
]
# fmt: on


@pytest.mark.parametrize(("old", "new", "message"), MISTAKES + SLIPS, ids=lambda text: text[:20])
def test_a_mistake_is_named_before_anything_is_spawned(tmp_path, old, new, message):
    worlds = []
    assert refusal(written(tmp_path, edited(old, new)), worlds.append).startswith(message)
    assert not any(map(len, worlds))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"# nothing\n", "is empty"),
        (edited('"red"', '"équipe"').encode("cp1252"), "line 14: not UTF-8 text; a scene is TO"),
        (SKIRMISH.encode("utf-16")[:-1], "line 26: not UTF-16-LE text"),
        (b"ELF\x02\x00\x00", r"line 1: ELF\x02\x00\x00: not valid TOML"),
    ],
    ids=["empty", "comment", "cp1252", "cut short", "binary"],
)
def test_a_file_that_is_not_scene_text_says_so(tmp_path, content, message):
    assert refusal(written(tmp_path, content)).startswith(message)


def test_control_codes_in_names_are_spelt_out(tmp_path):
    message = refusal(written(tmp_path, '[spawn."\\u001b[2J"]\n"\\u009b\\n" = {}'))
    assert message.startswith(r'spawn.\x1b[2J."\x9b\n": no such component')


def test_a_long_name_is_cut_short(tmp_path):
    assert len(refusal(written(tmp_path, "a" * 100_000 + " = 1"))) < 300


TOO_MUCH = {
    "bytes": (lambda: SKIRMISH.ljust(MAX_BYTES + 1), "a scene file can be at most 10 MB"),
    "one count": (lambda: edited("count = 3", "count = 1e12"), "spawn.red.count: this makes 1,000"),
    "all counts": (
        lambda: edited("count = 3", "count = 4999999"),
        "spawn.blue.count: this makes 5,000,001 entities, and a world holds at most 5,000,000",
    ),
    "lists": (lambda: "a = " + "[" * 100_000, "tables and lists are nested more than 32 deep"),
    "tables": (lambda: "a = " + "{a=" * 30_000, "tables and lists are nested more than 32 deep"),
    "keys": (lambda: "a." * 20_000 + "a = 1", "tables and lists are nested more than 32 deep"),
    "quoted keys": (lambda: '"a" . ' * 9_000 + "a = 1", "tables and lists are nested more than"),
}


@pytest.mark.parametrize("excess", TOO_MUCH)
def test_past_a_limit_nothing_large_is_allocated(tmp_path, excess):
    text, message = TOO_MUCH[excess]
    load_scene(written(tmp_path))
    path = written(tmp_path, text())
    tracemalloc.start()
    try:
        assert refusal(path).startswith(message)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_a_save_given_as_a_scene_is_told_what_a_scene_is(tmp_path):
    load_scene(written(tmp_path)).save(tmp_path / "fight.save")
    assert refusal(tmp_path / "fight.save").endswith("a scene is TOML, saved as UTF-8")
