"""Plugins laid out in a folder as pip would install them."""

import importlib
import sys

import pytest

from tests.scenes.files import written


@pytest.fixture
def install(tmp_path, monkeypatch):
    """`install(name, target, {file: text})` adds an entry point and its files, for one test."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def add(name, target, files):
        info = f"{name}-1.dist-info"
        written(site, f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n", f"{info}/METADATA")
        written(site, f"[ecs_game.plugins]\n{name} = {target}\n", f"{info}/entry_points.txt")
        for file, text in files.items():
            written(site, text, file)
        importlib.invalidate_caches()

    yield add
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(site)):
            del sys.modules[name]
