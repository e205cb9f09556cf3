"""The pages as players use them, in one Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from ecs_game import load_scene
from ecs_game.turns import Offer
from tests.programs import require
from tests.turns.games import Add, Total, counting
from tests.web.proxy import tls_proxy
from tests.web.serving import get, hrefs, post, serving

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    # A name for loopback under which a page is not a secure context, as on a phone.
    "--host-resolver-rules=MAP game.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture(scope="module")
def scriptless(browser):
    """Somebody else, with cookies of their own."""
    return browser.new_page(java_script_enabled=False)


@pytest.fixture
def page(tab):
    errors = []

    def note(error):
        errors.append(error)

    tab.on("pageerror", note)
    tab.set_viewport_size({"width": 1100, "height": 700})
    yield tab
    tab.remove_listener("pageerror", note)
    tab.goto("about:blank")
    tab.unroute_all(behavior="ignoreErrors")
    tab.context.set_offline(False)
    assert errors == []


@pytest.fixture(scope="module")
def duel():
    with serving(lambda: load_scene("duel", seed=1)) as url:
        yield url


@pytest.fixture(scope="module")
def adding():
    """A game whose buttons stay where they are. The computer always adds 2."""
    with serving(lambda: counting(goal=100, score=lambda _, offer: offer.event.amount)) as url:
        yield url


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()


def headline(page):
    return page.get_by_role("heading", level=1)


def seat_after(url, *labels, opponent="self"):
    """The state of a new game after these moves."""
    state = post(f"{url}games", {"opponent": opponent}).json
    for label in labels:
        state = post(next(m["href"] for m in state["moves"] if m["label"] == label)).json
    return state


def middle(locator):
    locator.hover()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_two_people_play_by_invitation(browser, url):
    host, guest = browser.new_page(), browser.new_page()
    requests, complaints = [], []
    for page in (host, guest):
        page.on("request", lambda request: requests.append(request))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
    host.goto(url)
    expect(host).to_have_title("Tic-tac-toe")
    press(host, "Invite a friend")
    link = host.get_by_label("Send this link to whoever plays O")
    guest.goto(link.input_value())
    press(guest, "Take the seat")
    expect(link).to_have_count(0)
    expect(guest.get_by_text("address is your seat")).to_be_visible()

    # Neither page is reloaded: each click waits for the other's move to appear.
    expect(guest.get_by_text("Waiting for X").first).to_be_visible()
    expect(guest.get_by_role("button")).to_have_count(0)
    squares = ["top left", "top", "centre", "left", "bottom right"]
    for page, square in zip([host, guest] * 3, squares, strict=False):
        press(page, square)
    for page, verdict in (host, "You win"), (guest, "You lose"):
        expect(headline(page)).to_have_text(verdict)
        expect(page.get_by_role("status")).to_have_text(f"{verdict} X wins.")
        expect(page.locator(".lit")).to_have_text(["X", "X", "X"])

    assert complaints == []
    assert all(each.url.startswith(url) for each in requests)
    assert not any(each.all_headers().get("referer") for each in requests)
    host.close()
    guest.close()


def test_a_guest_keeps_the_seat_through_a_lost_reply_and_nobody_else_gains_it(
    page, scriptless, url
):
    invitation, guest = seat_after(url, opponent="friend")["invitations"][0]["href"], scriptless
    page.goto(invitation)
    guest.goto(invitation)
    # The first click of a double click reaches the server, and the second discards its reply.
    guest.request.post(invitation)
    press(guest, "Take the seat")
    expect(guest.get_by_text("Waiting for X")).to_be_visible()
    seat = guest.url
    guest.go_back()
    guest.get_by_role("button").click()
    expect(guest).to_have_url(seat)
    guest.goto(f"{invitation}/")
    press(guest, "Back to your game")
    expect(guest).to_have_url(seat)

    press(page, "Take the seat")
    expect(page.get_by_text("This invitation has been used")).to_be_visible()


@pytest.mark.parametrize("counted", [True, False], ids=["mouse", "touch"])
def test_a_double_click_plays_one_turn(page, adding, counted):
    page.goto(seat_after(adding, opponent="computer")["self"])
    place, posts = middle(button(page, "add 1")), []
    page.route("**/moves/*", lambda route: (posts.append(route), route.continue_()))
    # Times of our own, so that a busy machine cannot stretch the double click.
    page.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { get: () => window.now })")
    page.evaluate("window.now = 0")
    page.mouse.click(*place)
    expect(page.locator(".story")).to_have_text("total 3")
    page.evaluate(f"window.now = {700 if counted else 200}")
    page.mouse.down(click_count=2 if counted else 1)
    page.mouse.up(click_count=2 if counted else 1)
    assert page.locator(".chosen").count() == 0 and len(posts) == 1

    page.evaluate("window.now = 2000")
    page.mouse.click(*place)
    expect(page.locator(".story")).to_have_text("total 6")


def test_a_new_page_takes_no_click_at_first(page, url):
    page.goto(url)
    hit = """time => {
        document.body.style.animationName = "none"; getComputedStyle(document.body).animationName;
        document.body.style.animationName = "";
        document.body.getAnimations()[0].currentTime = time;
        return getComputedStyle(document.querySelector("button")).pointerEvents }"""
    assert [page.evaluate(hit, time) for time in (300, 500)] == ["none", "auto"]


def test_the_page_works_without_scripts(scriptless, url):
    scriptless.goto(url)
    press(scriptless, "Play the computer")
    press(scriptless, "top left")
    expect(scriptless.locator(".mark")).to_have_text(["X", "O"])


SKIRMISHING = ["step east"] * 4


def test_a_phone_shows_the_board_with_what_just_happened_in_readable_letters(page, duel):
    page.goto(seat_after(duel, *SKIRMISHING, opponent="computer")["self"])
    expect(page.locator(".notes p")).to_have_count(5)
    measure = """each => each.map(e => [
        parseFloat(getComputedStyle(e).fontSize),
        e.getBoundingClientRect().width <= e.closest(".cell").getBoundingClientRect().width])"""
    for width, height in (390, 720), (320, 568):
        page.set_viewport_size({"width": width, "height": height})
        for part in (".board", ".key", ".notes"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for part, least in (".caption span", 11), (".number", 13), (".change", 11):
            sizes, fits = zip(*page.locator(part).evaluate_all(measure), strict=True)
            assert min(sizes) >= least and all(fits), part
    # The computer has stepped: from one cell, to another.
    expect(page.locator(".changed")).to_have_count(2)
    expect(page.get_by_label("just changed by blue")).to_have_count(1)


def test_attacks_heals_and_hovering_each_look_different(page, duel):
    state = seat_after(duel, opponent="self")
    while {(m["change"] > 0) - (m["change"] < 0) for m in state["moves"] if m["effect"]} != {
        -1,
        0,
        1,
    }:
        attacks = [m for m in state["moves"] if re.match("attack [^OP]", m["label"])]
        forward = "step east" if state["player"] == "red" else "step west"
        steps = [m for m in state["moves"] if m["label"] == forward]
        state = post((attacks or steps or state["moves"])[0]["href"]).json
    page.goto(state["self"])

    def style(cell, name):
        return cell.evaluate(f"cell => getComputedStyle(cell).{name}")

    cells = [
        page.locator(".board").get_by_role("button", name=effect).first
        for effect in ("(deals ", "(heals ")
    ]
    assert [cell.locator(".change").inner_text()[0] for cell in cells] == ["-", "+"]
    rings, ground = {style(cell, "boxShadow") for cell in cells}, style(cells[0], "background")
    cells[0].hover()
    assert len(rings | {style(cells[0], "boxShadow")}) == 3
    assert style(cells[0], "background") == ground != style(page.locator(".lit"), "background")


def test_after_a_restart_an_open_game_says_that_it_is_gone_and_why(page):
    with serving() as url:
        page.goto(seat_after(url)["self"])
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    with serving(port=urlsplit(url).port):
        expect(headline(page)).to_have_text("This game is gone")
        expect(page.locator("main")).to_contain_text("restarted")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_a_move_made_offline_is_sent_later_and_the_board_stays_put(page, url):
    page.goto(seat_after(url)["self"])
    board = page.locator(".board").bounding_box()
    page.context.set_offline(True)
    press(page, "centre")
    expect(page.get_by_role("alert")).to_contain_text("Still trying to send “centre”")
    press(page, "top")
    assert page.locator(".board").bounding_box() == board
    page.context.set_offline(False)
    expect(page.get_by_role("img")).to_have_accessible_name(re.compile("row 2, column 2: X"))
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_stalled_move_is_reported_soon_and_sent_again_but_played_once(browser, url):
    state, page, stalled = seat_after(url), browser.new_page(), []
    page.clock.install()
    page.route(
        "**/seats/*",
        lambda route: (
            stalled.append(route) if route.request.resource_type == "fetch" else route.continue_()
        ),
    )
    page.route("**/moves/*", lambda route: stalled.append(route), times=1)
    page.goto(state["self"])
    # A poll has stalled already, and the move does not wait for it.
    with page.expect_request("**/moves/*", timeout=7000):
        press(page, "top left")
    page.clock.fast_forward(1500)
    assert "Still trying to send “top left”" in page.get_by_role("alert").inner_text()
    # The server did get it, and only the reply is lost.
    post(hrefs(state)[0])
    page.unroute("**/seats/*")
    with page.expect_response(lambda response: response.status == 410):
        page.clock.fast_forward(8000)
    expect(headline(page)).to_have_text("O to move")
    assert len(get(state["self"]).json["display"]["pieces"]) == 1
    page.close()


def test_the_keyboard_keeps_its_place_and_a_held_key_plays_once(page, duel):
    page.goto(seat_after(duel, opponent="computer")["self"])
    move = page.locator(".move", has_text="heal Archer")
    move.focus()
    page.keyboard.down("Enter")
    expect(page.get_by_role("status")).to_contain_text("Turn 3 of")
    expect(move).to_be_focused()
    page.wait_for_timeout(500)
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert page.locator(".chosen").count() == 0
    expect(page.locator(".notes")).to_contain_text("Turn 3 of")


def test_a_tie_says_why_and_the_focus_stays_on_the_last_square(page, url):
    squares = ["centre", "top left", "top", "bottom", "left", "right", "top right", "bottom left"]
    page.goto(seat_after(url, *squares)["self"])
    button(page, "bottom right").press("Enter")
    expect(headline(page)).to_have_text("It is a tie")
    expect(page.locator(".notes")).to_contain_text("The board is full")
    expect(page.get_by_role("img", name="row 3, column 3: X")).to_be_focused()


def test_tapping_ones_own_fighter_or_a_second_enter_wastes_no_turn(page, duel):
    state = seat_after(duel, opponent="computer")
    page.goto(state["self"])
    posts = []
    page.route("**/moves/*", lambda route: (posts.append(route), route.continue_()))
    page.locator(".lit").click()
    button(page, "step east").press("Enter")
    expect(page.locator(".notes")).to_contain_text("Turn 3 of")
    page.wait_for_timeout(500)
    page.keyboard.press("Enter")
    assert page.locator(".chosen").count() == 0 and len(posts) == 1
    expect(page.locator(".board").get_by_role("button", name="no effect")).to_have_count(0)
    expect(page.locator("aside").get_by_role("button", name="heal Knight")).to_be_visible()


def test_the_focus_never_lands_on_a_move_that_has_become_idle(page):
    def offers(world):
        return [Offer("mend", Add(1), change=0 if world[Total].value else 1)]

    with serving(lambda: counting(seats=["a"], offers=offers)) as url:
        page.goto(seat_after(url)["self"])
        button(page, "mend").press("Enter")
        expect(headline(page)).to_be_focused()


def test_the_key_to_the_marks_is_one_line_and_has_only_the_games_own(page, duel, url):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(seat_after(url)["self"])
    marks = page.locator(".key span")
    expect(marks).to_have_text(["go here", "last move"])
    page.goto(seat_after(duel)["self"])
    expect(marks).to_have_text(["acts now", "go here", "loses", "gains", "last move"])
    assert len({mark.bounding_box()["y"] for mark in marks.all()}) == 1


def test_a_page_whose_script_fails_to_load_says_so_and_can_be_reloaded(page, url):
    host = seat_after(url, opponent="friend")
    page.route("**/seat.js", lambda route: route.abort(), times=1)
    page.goto(post(host["invitations"][0]["href"]).json["self"])
    expect(page.get_by_role("alert")).to_contain_text("has not loaded")
    post(hrefs(host)[0])
    page.get_by_role("link", name="Reload").click()
    expect(headline(page)).to_have_text("O to move")
    expect(page.locator("#unscripted")).to_have_count(0)


def test_a_host_who_opens_their_own_invitation_is_warned_and_can_invite_again(page, url):
    page.goto(seat := seat_after(url, opponent="friend")["self"])
    link = page.get_by_label("Send this link")
    page.goto(first := link.input_value())
    expect(headline(page)).to_have_text("This is your own invitation")
    page.get_by_role("link", name="Back to your game").click()
    expect(link).to_have_value(first)

    page.goto(first)
    press(page, "Play O yourself")
    expect(page.get_by_text("Waiting for X")).to_be_visible()
    page.goto(seat)
    press(page, "Invite again")
    assert post(link.input_value()).json["seats"] == ["O"]
    expect(page.get_by_role("status")).to_contain_text("O has joined.")


def test_without_scripts_a_double_click_on_a_move_ends_in_the_game(scriptless, url):
    state = seat_after(url, opponent="computer")
    scriptless.goto(state["self"])
    # The first click reaches the server, and the second discards its reply.
    post(hrefs(state)[0])
    press(scriptless, "top left")
    expect(scriptless.locator(".mark")).to_have_text(["X", "O"])
    expect(scriptless).to_have_url(state["self"])
    expect(scriptless.locator("#unscripted")).to_have_css("display", "none")


X_WINS = ["top left", "top", "centre", "left", "bottom right"]


def test_a_rematch_against_the_computer_starts_at_once(page, url):
    state = seat_after(url, opponent="computer")
    while state["moves"]:
        state = post(hrefs(state)[0]).json
    page.goto(state["self"])
    press(page, "Rematch")
    press(page, "centre")
    expect(page.locator(".mark")).to_have_count(2)


def test_a_finished_game_stays_on_the_page_when_the_server_forgets_it(page):
    with serving(lambda: counting(goal=1), max_games=1) as url:
        host = seat_after(url, opponent="friend")
        post(host["invitations"][0]["href"])
        page.goto(post(hrefs(host)[0]).json["self"])
        with page.expect_response(lambda response: response.status == 410):
            seat_after(url)
        expect(page.locator("main[data-live]")).to_have_count(0)
        expect(headline(page)).to_have_text("You win")


@pytest.mark.parametrize("added", [{"X-Forwarded-Proto": "https"}, {}], ids=["told", "untold"])
def test_friends_join_play_and_play_again_behind_a_tls_proxy(browser, url, tmp_path, added):
    host, guest = (browser.new_page(ignore_https_errors=True) for _ in range(2))
    with tls_proxy(url, tmp_path, added) as front:
        host.goto(front)
        press(host, "Invite a friend")
        host.wait_for_load_state()
        link = host.get_by_label("Send this link")
        expect(link).to_have_value(re.compile(f"^{front}invitations/"))
        guest.goto(link.input_value())
        press(guest, "Take the seat")
        expect(host.locator("main")).to_contain_text("O has joined.")
        for page, square in zip([host, guest] * 3, X_WINS, strict=False):
            press(page, square)
        press(guest, "Rematch")
        expect(guest.locator("main")).to_contain_text("You have asked for a rematch.")
        expect(host.get_by_role("status")).to_contain_text("O asks for a rematch.")
        press(host, "Rematch")
        press(host, "top right")
        expect(guest.locator(".mark")).to_have_text(["X"])
        expect(guest.get_by_role("button")).to_have_count(8)
        assert {cookie["secure"] for cookie in host.context.cookies()} == {bool(added)}
        host.close()
        guest.close()


def test_copy_works_on_a_page_that_has_no_clipboard(page, url):
    page.goto(seat_after(url, opponent="friend")["self"].replace("127.0.0.1", "game.test"))
    assert page.evaluate("navigator.clipboard") is None
    press(page, "Copy")
    expect(button(page, "Copied")).to_be_visible()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    expect(page.locator("textarea")).to_have_value(page.get_by_label("Send this").input_value())


def test_large_text_cuts_no_health_number(browser, duel):
    larger = [*QUIET, "--blink-settings=minimumFontSize=22,defaultFontSize=26"]
    with browser.browser_type.launch(executable_path=require("chromium"), args=larger) as other:
        page = other.new_page()
        page.goto(seat_after(duel, *SKIRMISHING, opponent="computer")["self"])
        whole = """each => each.map(number => {
            const text = document.createRange();
            text.selectNodeContents(number);
            const box = text.getBoundingClientRect(), y = (box.top + box.bottom) / 2;
            const half = 0.4 * parseFloat(getComputedStyle(number).fontSize);
            const inside = ({ left, right, top, bottom }) =>
                left <= box.left && box.right <= right && top <= y - half && y + half <= bottom;
            const holders = [".caption", ".cell"].map(name => number.closest(name));
            return box.height >= 22 && holders.every(it => inside(it.getBoundingClientRect())) })"""
        for width, height in (320, 568), (390, 720), (1100, 700):
            page.set_viewport_size({"width": width, "height": height})
            assert page.locator(".number").evaluate_all(whole) == [True] * 8
            assert page.evaluate("document.documentElement.scrollWidth") == width
