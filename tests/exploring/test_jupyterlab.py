import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.exploring.hands import POND, fresh
from tests.exploring.jupyter import jupyterlab
from tests.programs import require
from tests.view.conftest import opengl as opengl
from tests.web.test_browser import QUIET


def drag(page, key, share):
    slider = page.locator(".widget-slider", has=page.get_by_text(key, exact=True))
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], track["y"], steps=3)
    page.mouse.up()
    return slider.locator(".widget-readout")


def run_cell(page, number):
    page.get_by_text(re.compile(r"^Python 3.* \| Idle$")).wait_for()
    page.locator(".jp-CodeCell .cm-content").nth(number).click()
    page.keyboard.press("Control+Enter")


@pytest.mark.usefixtures("opengl")
def test_dragging_playing_and_rewriting_in_a_real_jupyterlab(tmp_path):
    chromium = require("chromium")
    cells = [
        f"from ecs_game.view import explore\nit = explore({str(POND)!r}, size=(200, 160))\nit",
        "print('reached', it.world.ticks, it.world.digest())",
    ]
    with jupyterlab(tmp_path, *cells) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(90_000)

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        page.goto(url)
        run_cell(page, 0)
        press("Play")
        chart = page.locator("img.widget-image").last
        for _ in range(3):
            expect(chart).not_to_have_attribute("src", chart.get_attribute("src"))
        press("Pause")
        readout = drag(page, "Rules.pike", 0.7)
        expect(page.get_by_role("alert").filter(has_text="unlucky")).to_be_visible()
        expect(readout).to_have_text("1")
        expect(drag(page, "Rules.pike", 0.4)).to_have_text("4")
        press("As if it had always been so")
        press("Give the command")
        expect(page.locator("code", has_text="--set pike=4")).to_be_visible()
        run_cell(page, 1)
        _, ticks, digest = page.get_by_text(re.compile(r"^reached \d")).inner_text().split()
    assert int(ticks) > 0 and digest == fresh(int(ticks), pike=4)
