import pytest

RULES = {"combat", "explosions", "healing", "interception", "motion", "orders", "recorded_cases"}
RULES |= {"crowding", "tactics", "terrain", "timers"}


def pytest_generate_tests(metafunc):
    if metafunc.definition.path.stem.removeprefix("test_") in RULES:
        metafunc.parametrize("form", ["never", "always"], ids=["python", "compiled"], indirect=True)


@pytest.fixture(autouse=True)
def form(request, monkeypatch):
    """Each rule is tested both as Python and as machine code."""
    if hasattr(request, "param"):
        monkeypatch.setenv("ECS_GAME_COMPILE", request.param)
