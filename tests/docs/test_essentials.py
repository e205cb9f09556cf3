"""The page of essential names gives only names that exist, and that new code should use."""

import re

from docs import reference
from tests.docs.pages import FENCE, ROOT

PROSE = FENCE.sub("", (ROOT / "docs/essentials.md").read_text("utf-8"))
NAME = re.compile(r"`@?([\w.]+)`")


def listed():
    """The reference's row for each module and name."""
    sections = re.findall(r"^## `(.*?)`(.*?)(?=^## |\Z)", reference.page(), re.M | re.S)
    return {
        (module, name): row
        for module, text in sections
        for name, row in re.findall(r"^\| `([\w.]+)(.*)", text, re.M)
    }


def test_each_essential_name_is_public_in_its_module_and_not_an_older_way():
    rows, public = re.findall(r"^\|.*\|(.*)\| `(ecs_game[\w.]*)` \|$", PROSE, re.M), listed()
    names = [(module, name) for cell, module in rows for name in NAME.findall(cell)]
    assert 25 <= len(names) <= 40
    assert [each for each in names if each not in public or "**Older" in public[each]] == []


def test_every_other_name_on_the_page_exists():
    known = {name for _, name in listed()} | {*reference.MODULES, "math"}
    assert {name.replace("world.", "World.") for name in NAME.findall(PROSE)} - known == set()
