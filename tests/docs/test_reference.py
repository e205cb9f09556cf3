import ast
import importlib
import pkgutil

import ecs_game
from docs import reference


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python -m docs.reference"


def test_it_has_every_package_with_public_names():
    found = [each.name for each in pkgutil.iter_modules(ecs_game.__path__, "ecs_game.")]
    public = {name for name in found if getattr(importlib.import_module(name), "__all__", None)}
    assert public - set(reference.MODULES) == set()


def test_it_lists_a_property_that_is_cached():
    assert "| `Snapshot.nbytes` |" in reference.page()


def test_what_is_internal_exists_and_is_left_out(monkeypatch):
    page, internal = reference.page(), reference.INTERNAL
    for name in internal:
        monkeypatch.setattr(reference, "INTERNAL", internal - {name})
        assert len(reference.page()) > len(page), name


def test_every_older_name_is_marked():
    rows = [row for row in reference.page().splitlines() if "**Older.**" in row]
    assert len(rows) == len(reference.OLDER)


def test_the_built_in_systems_import_only_names_that_it_lists():
    """import-linter holds them to its modules, and cannot see names."""
    files = list((reference.PAGE.parents[1] / "systems").rglob("*.py"))
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    imported = {
        (node.module, each.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ecs_game")
        if not node.module.startswith("ecs_game.systems")
        for each in node.names
        if f"{node.module}.{each.name}" not in reference.MODULES
    }
    public = {(m, name) for m in reference.MODULES for name in importlib.import_module(m).__all__}
    assert imported and imported - public == set()
