"""What mypy --strict makes of a user's plugin."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.commands import ecs_game
from tests.docs.pages import ROOT, blocks_of

MISTAKES = {
    "plain_field": ("regeneration.per_second", "regeneration.per_secnd"),
    "column_field": ("health.maximum", "health.maximun"),
    "event_argument": ("Damage(troll, ", 'Damage("troll", '),
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """The errors in each file. It is one run, since mypy takes seconds to read NumPy."""
    folder = tmp_path_factory.mktemp("typed")
    ecs_game("new", folder / "fresh")
    (folder / "as_made.py").write_text((folder / "fresh/src/fresh/__init__.py").read_text())
    blocks = blocks_of(ROOT / "docs/tutorial.md")
    plugin = [block.code for block in blocks if block.file == "src/trolls/__init__.py"][-1]
    (folder / "tutorial.py").write_text(plugin)
    for name, (right, wrong) in MISTAKES.items():
        (folder / f"{name}.py").write_text(plugin.replace(right, wrong))
    # An editable install is an import hook, which mypy cannot follow, so it is given a copy.
    # On Windows the checkout's links to these folders are plain files.
    engine, linked = folder / "engine/ecs_game", ("components", "systems", "demos")
    unwanted = shutil.ignore_patterns("__pycache__", *linked)
    shutil.copytree(ROOT / "ecs_game", engine, ignore=unwanted)
    for name in linked:
        shutil.copytree(ROOT / name, engine / name, ignore=unwanted)
    (folder / "mypy.ini").write_text("[mypy]\nmypy_path = engine\nfollow_imports = silent\n")
    files = sorted(path.name for path in folder.glob("*.py"))
    command = [sys.executable, "-m", "mypy", "--strict", *files]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert f"checked {len(files)} source files" in result.stdout, result.stdout + result.stderr
    return {file: re.findall(rf"^{file}:\d+: error: (.*)", result.stdout, re.M) for file in files}


@pytest.mark.parametrize("file", ["as_made.py", "tutorial.py"])
def test_a_plugin_written_as_in_the_tutorial_passes(errors, file):
    assert errors[file] == []


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("plain_field.py", '"Regeneration" has no attribute "per_secnd"'),
        ("column_field.py", '"Health" has no attribute "maximun"'),
        ("event_argument.py", 'Argument 1 to "Damage" has incompatible type "str"'),
    ],
)
def test_a_misspelt_field_or_a_wrong_argument_fails(errors, file, message):
    [error] = errors[file]
    assert error.startswith(message)
