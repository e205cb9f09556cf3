import json

from ecs_game.drawing.colours import rgba
from ecs_game.view.debugger.notices import NEWS
from tests.exploring.hands import POND, exploring, fresh, on_track, place_of
from tests.xvfb import virtual_screen


def test_dragging_a_slider_and_rewriting_in_a_real_window(tmp_path):
    layout = exploring()

    def pixel(point):
        return point[0], 800 - point[1]

    arguments = "-m", "ecs_game", "run", POND, "--set", "ticks=1", "--json"
    with virtual_screen() as screen, screen.open(*arguments) as window:
        # The banner of a run that has ended.
        window.wait_for(lambda picture: (picture[40:70, 560:720] > 200).all(axis=2).any())
        window.drag(*(pixel(on_track(layout, "Rules.growth", share)) for share in (0.05, 0.25)))
        before = window.picture()[600:730, :300]
        window.key("r")
        window.wait_for(lambda picture: (picture[600:730, :300] != before).any())
        window.click(*pixel(place_of(layout, "Copy as a command")))
        window.wait_for(lambda picture: (abs(picture - rgba(NEWS)[:3]) < 30).all(axis=2).any())
        finished = window.close()
    assert json.loads(finished.stdout)["digest"] == fresh(1, ticks=1, **{"Rules.growth": 0.5})
    assert "--set Rules.growth=0.5" in finished.stderr
