"""The manual's pages, and the fenced blocks in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^[ \t]*```(\w*)[^\n]*\n(.*?)^[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str
    line: int

    @property
    def file(self):
        """The file that a first line such as `# poison.py` names."""
        found = re.match(r"# ([\w/-]+\.(?:py|toml))(?::|\s*\n)", self.code)
        return found and found[1]


def blocks_of(page):
    text = page.read_text("utf-8")
    return [
        Block(fence[1].lower(), textwrap.dedent(fence[2]), text.count("\n", 0, fence.start(2)) + 1)
        for fence in FENCE.finditer(text)
    ]
