import asyncio
import io
import sys
import threading

import ipywidgets
import pytest
from PIL import Image

from ecs_game import InputError, load_scene
from ecs_game.drawing import Slider
from ecs_game.view import explore
from ecs_game.view.exploring import widgets
from tests.exploring.hands import POND, fresh, output_of
from tests.view.conftest import opengl as opengl

pytestmark = pytest.mark.usefixtures("opengl")
SMALL = (96, 96)


def parts(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)


def control(explorer, name):
    (found,) = [each for each in parts(explorer) if getattr(each, "description", "") == name]
    return found


def pictures(explorer):
    return [bytes(each.value) for each in parts(explorer) if isinstance(each, ipywidgets.Image)]


def notes(explorer):
    kinds = ipywidgets.HTML, ipywidgets.Label
    return " ".join(each.value for each in parts(explorer) if isinstance(each, kinds))


def step(explorer, ticks):
    for _ in range(ticks):
        control(explorer, "Step").click()


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)


def test_one_call_gives_the_sliders_the_picture_and_the_chart():
    explorer = explore(POND, seed=2, set={"stock": 20}, size=SMALL)
    keys = "stock", "Rules.growth", "Rules.fed", "Rules.season"
    shown = [(type(it := control(explorer, key)).__name__, it.value) for key in keys]
    assert shown == [
        ("IntSlider", 20),
        ("FloatSlider", 0.1),
        ("Checkbox", False),
        ("Dropdown", "SPRING"),
    ]
    before = pictures(explorer)
    assert Image.open(io.BytesIO(before[0])).size == SMALL
    step(explorer, 3)
    assert pictures(explorer)[1] != before[1]
    assert explorer.world.digest() == fresh(3, seed=2, stock=20)


def test_the_rewritten_history_is_that_of_its_command():
    explorer = explore(POND, size=SMALL)
    control(explorer, "stock").value = 40
    step(explorer, 4)
    control(explorer, "Rules.growth").value = 0.1 + 0.2
    control(explorer, "Rules.season").value = "WINTER"
    assert explorer.world.ticks == 4
    control(explorer, "As if it had always been so").click()
    control(explorer, "Give the command").click()
    assert "--set stock=40 --set Rules.growth=0.3 --set Rules.season=WINTER" in notes(explorer)
    assert explorer.world.digest() in output_of(explorer.command, 4)


def test_a_refused_value_is_put_back_and_its_message_stays_text():
    explorer = explore(POND, size=SMALL)
    control(explorer, "Rules.pike").value = 7
    assert control(explorer, "Rules.pike").value == 1 and explorer.world.digest() == fresh(0)
    assert "&lt;b&gt;unlucky" in notes(explorer)


def test_a_given_world_is_left_alone_and_keeps_what_was_declared_after_loading():
    world = load_scene(POND)
    world.declare(Slider("ticks", 1, 9))
    explorer = explore(world, size=SMALL)
    assert control(explorer, "ticks").value == 1_000_000
    control(explorer, "ticks").value = 2
    step(explorer, 3)
    assert (world.ticks, explorer.world.ticks, control(explorer, "ticks").max) == (0, 2, 9)


def test_a_system_that_raises_pauses_it_with_the_message():
    explorer = explore(POND, set={"pike": 9}, size=SMALL)
    step(explorer, 1)
    assert "ZeroDivisionError" in notes(explorer)
    control(explorer, "Rules.pike").value = 2
    step(explorer, 1)
    assert explorer.world.ticks == 1 and "Error" not in notes(explorer)


def test_it_plays_on_the_kernels_loop_and_a_rewrite_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(widgets, "_REWRITING_SECONDS", 0)

    async def session():
        explorer = explore(POND, size=SMALL)
        # As JupyterLab delivers a click.
        threading.Thread(target=control(explorer, "Play").click).start()
        await until(lambda: explorer.world.ticks > 5)
        control(explorer, "Pause").click()
        world, ticks = explorer.world, explorer.world.ticks
        control(explorer, "Rules.fed").value = True
        control(explorer, "As if it had always been so").click()
        assert f"Playing again: 1 of {ticks}" in notes(explorer)
        control(explorer, "Cancel").click()
        await asyncio.sleep(0.05)
        assert explorer.world is world and world.ticks == ticks
        control(explorer, "As if it had always been so").click()
        await until(lambda: explorer.world is not world)
        assert explorer.world.digest() == fresh(ticks, **{"Rules.fed": True})

    asyncio.run(session())


def test_without_the_extra_it_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(InputError, match=r"pip install .*\[notebook\]"):
        explore(POND)
