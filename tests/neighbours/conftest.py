import pytest

from ecs_game.neighbours import changeover, nearest_search, pair_search


@pytest.fixture
def search_in(monkeypatch):
    """Make every search use "numpy", or "numba", whatever its size."""

    def choose(way):
        monkeypatch.setattr(changeover.Changeover, "_pays", lambda *_: way == "numba")
        for each in nearest_search._GRID, nearest_search._TREE, pair_search._GRID:
            monkeypatch.setattr(each, "_kernels", None)

    return choose


@pytest.fixture(params=["numpy", "numba"])
def either_way(request, search_in):
    search_in(request.param)
