import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import require

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_two_people_play_by_invitation(browser, url):
    host, guest = browser.new_page(), browser.new_page()
    requests, complaints = [], []
    for page in (host, guest):
        page.on("request", lambda request: requests.append(request))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
    host.goto(url)
    press(host, "Invite a friend")
    link = host.get_by_label("Send this link to whoever plays O")
    guest.goto(link.input_value())
    press(guest, "Take the seat")
    expect(link).to_have_count(0)

    # Neither page is reloaded: each click waits for the other's move to appear.
    expect(guest.get_by_text("Waiting for X")).to_be_visible()
    expect(guest.get_by_role("button")).to_have_count(0)
    squares = ["top left", "top", "centre", "left", "bottom right"]
    for page, square in zip([host, guest] * 3, squares, strict=False):
        press(page, square)
    for page in (host, guest):
        expect(page.get_by_role("status")).to_have_text("X wins")
        expect(page.locator(".lit")).to_have_text(["X", "X", "X"])

    assert complaints == []
    assert all(each.url.startswith(url) for each in requests)
    assert not any(each.all_headers().get("referer") for each in requests)
    host.close()
    guest.close()


def test_a_double_click_plays_once_and_shows_no_error(browser, url):
    page = browser.new_page()
    page.goto(url)
    press(page, "Share this screen")
    centre = page.get_by_role("button", name="centre")
    page.wait_for_url("**/seats/*")
    with page.expect_response(lambda response: response.status == 410):
        centre.evaluate("button => { button.click(); button.click(); }")
    press(page, "top")
    expect(page.locator(".mark")).to_have_text(["O", "X"])
    page.close()


def test_the_page_works_without_scripts(browser, url):
    page = browser.new_page(java_script_enabled=False)
    page.goto(url)
    press(page, "Play the computer")
    press(page, "top left")
    expect(page.locator(".mark")).to_have_text(["X", "O"])
    page.close()
