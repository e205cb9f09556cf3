import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="about X11 and EGL")


def without_display(code, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    prelude = "import os, sys; from ecs_game import World, runs, view\n"
    done = subprocess.run(
        [sys.executable, "-c", prelude + code],
        env=environment | variables,
        cwd=cwd,
        capture_output=True,
        text=True,
    )
    return done.stdout + "".join(done.stderr.splitlines()[-1:])


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "not a display"}])
def test_asking_for_a_display_imports_no_pyglet(tmp_path, variables):
    code = "print(view.has_display(), 'pyglet' in sys.modules)"
    assert without_display(code, tmp_path, **variables) == "False False\n"


def test_a_refused_window_does_not_spoil_a_later_screenshot(tmp_path, opengl):
    code = """
for _ in range(2):
    try:
        view.show(runs.Run(World()))
    except ValueError as error:
        print(error)
    view.screenshot(World(), "a.png", size=(64, 64))
"""
    assert without_display(code, tmp_path).splitlines() == [
        "cannot open a window: DISPLAY is not set",
        "cannot open a window: this process has started drawing without one",
    ]
    assert (tmp_path / "a.png").exists()


def test_without_egl_the_error_names_the_packages(tmp_path):
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    output = without_display("view.screenshot(World(), 'a.png')", tmp_path, **no_driver)
    assert "InputError: drawing without a display needs EGL" in output
    assert "libegl1" in output
    assert list(tmp_path.iterdir()) == []
