import sys

import pytest

from tests.view.conftest import opengl as opengl


@pytest.fixture
def own_imports(monkeypatch, tmp_path):
    """What a test imports from its folder is forgotten afterwards."""
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]
