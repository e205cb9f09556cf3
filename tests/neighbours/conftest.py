import pytest


@pytest.fixture(params=["never", "always"], ids=["python", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", request.param)
