"""The fixtures `world` and `scene`, and what a failing test's report says about its worlds.

pytest loads this in every project, so the engine is imported only inside a fixture.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ecs_game import World
    from ecs_game.testing.journal import Journal

_JOURNALS = pytest.StashKey[list["Journal"]]()


@pytest.fixture
def world(_ecs_game_watch: Callable[[World], World]) -> World:
    """An empty World of this test's own: seed 0, 60 ticks a second, no plugins."""
    from ecs_game import World

    return _ecs_game_watch(World())


@pytest.fixture
def scene(
    request: pytest.FixtureRequest, _ecs_game_watch: Callable[[World], World]
) -> Callable[..., World]:
    """`scene("battle", seed=3)`: as load_scene, but a file may also lie beside the test."""
    from ecs_game import InputError
    from ecs_game.scenes import load_scene

    def load(name_or_path: Any, *plugins: Any, **options: Any) -> World:
        __tracebackhide__ = True
        if isinstance(name_or_path, str | os.PathLike):
            beside = request.path.parent / name_or_path
            if beside.suffix and os.path.isfile(beside):
                name_or_path = beside
        try:
            return _ecs_game_watch(load_scene(name_or_path, *plugins, **options))
        except InputError as error:
            # The message is the whole story, so the loader's own frames would only bury it.
            raise error.with_traceback(None) from error.__cause__

    return load


@pytest.fixture
def _ecs_game_watch(request: pytest.FixtureRequest) -> Iterator[Callable[[World], World]]:
    from ecs_game.testing.journal import Journal

    journals: list[Journal] = []

    def watch(world: World) -> World:
        journals.append(Journal(world))
        return world

    request.node.stash[_JOURNALS] = journals
    yield watch
    # pytest keeps every test item to the end of the session, and must not keep their worlds.
    journals.clear()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not report.failed or "ecs_game.core.world" not in sys.modules:
        return
    from ecs_game.testing.journal import journals_of
    from ecs_game.testing.report import describe

    in_sight = list(getattr(item, "funcargs", {}).values())
    for entry in call.excinfo.traceback if call.excinfo else ():
        if entry.path == item.path:
            in_sight += entry.locals.values()
    for journal in journals_of(in_sight, item.stash.get(_JOURNALS, [])):
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("ecs-game world", describe(journal))
        else:
            report.sections.append(("ecs-game world", describe(journal)))
