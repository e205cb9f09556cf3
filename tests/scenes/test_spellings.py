"""However a scene was saved or typed, it gives the clean file's world."""

import codecs
import unicodedata

import pytest

from ecs_game.components import FactionMember
from ecs_game.scenes import SceneInfo, load_scene
from tests.scenes.files import SKIRMISH, edited, written

SPELLINGS = {
    "utf-8 with a mark": SKIRMISH.encode("utf-8-sig"),
    "two marks": codecs.BOM_UTF8 + SKIRMISH.encode("utf-8-sig"),
    "utf-16 as Notepad saves it": SKIRMISH.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + SKIRMISH.encode("utf-16-be"),
    "utf-16 without a mark": SKIRMISH.encode("utf-16-le"),
    "utf-16 big-endian without a mark": SKIRMISH.encode("utf-16-be"),
    "utf-32": SKIRMISH.encode("utf-32"),
    "utf-32 without a mark": SKIRMISH.encode("utf-32-be"),
    "crlf": SKIRMISH.replace("\n", "\r\n"),
    "cr": SKIRMISH.replace("\n", "\r"),
    "no last newline": SKIRMISH.rstrip(),
    "tabs and blank lines": SKIRMISH.replace("\n", " \n\n\t"),
    "spaces pasted from a web page": SKIRMISH.replace(" ", "\u00a0"),
    "lower case": SKIRMISH.lower(),
    "upper case": SKIRMISH.upper().replace('"RED"', '"red"').replace('"BLUE"', '"blue"'),
    "a prefab named in another case": edited('"archer"', '"Archer"'),
    "full-width letters": edited('"archer"', '"\uff41rcher"').replace("Weapon", "\uff37eapon"),
    "whole numbers for decimals": SKIRMISH.replace(".0", ""),
    "decimals for whole numbers": edited("count = 3", "count = 3.0").replace("= 7", "= 7.0"),
    "one faction as a string": SKIRMISH.replace('["red"]', '"red"'),
    "dotted keys": edited("Health = { maximum = 120.0 }", "Health.maximum = 120"),
    "a table for a component": edited("Neutral = {}", "[spawn.tree.Neutral]"),
    "brackets and dots in a comment": "# " + "[{a." * 100 + "\n" + SKIRMISH,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_files_world(tmp_path, spelling):
    clean = load_scene(written(tmp_path))
    other = load_scene(written(tmp_path, SPELLINGS[spelling], "other.toml"))
    assert (other.digest(), other.plugins) == (clean.digest(), clean.plugins)


@pytest.mark.parametrize("name", ["красные", "赤軍", "लाल", "أحمر", "Straße", "équipe", "🐉"])
@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_names_may_be_in_any_script(tmp_path, name, quote, encoding):
    text = f"""
        title = "{name}"  # {name} = [
        [prefabs.{quote}{name}{quote}]
        FactionMember = {{ factions = "{name}" }}
        [spawn]
        {quote}{name}{quote} = {{ prefab = "{name.upper()}" }}
    """
    path = written(tmp_path, text.encode(encoding), f"{name}.toml")
    world = load_scene(path, set={f"spawn.{name}.count": 2})
    assert [member.factions for _, member in world.query(FactionMember)] == [(name,)] * 2
    assert world.declared(SceneInfo) == [SceneInfo(name, name)]


def test_an_accent_is_the_same_composed_or_not(tmp_path):
    text = SKIRMISH.replace("red", "équipe")
    composed = load_scene(written(tmp_path, text))
    decomposed = load_scene(written(tmp_path, unicodedata.normalize("NFD", text)))
    assert composed.digest() == decomposed.digest()
