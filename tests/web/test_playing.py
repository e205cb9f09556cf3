import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ecs_game.turns import Display, Offer, Piece
from tests.turns.games import Add, counting
from tests.web.serving import get, hrefs, post, request, serving, token_of

TOKEN = re.compile(r"/(?:seats|moves|invitations)/([\w-]+)")


def test_a_client_that_knows_only_the_first_uri_finishes_a_game(url):
    created = post(get(url).json["start"]["href"])
    assert (created.status, created.headers["Location"]) == (201, created.json["self"])
    seats = {"X": created.json["self"]}
    (invitation,) = created.json["invitations"]
    seats[invitation["seat"]] = post(invitation["href"]).json["self"]
    state = created.json
    while state["player"]:
        state = post(hrefs(get(seats[state["player"]]).json)[0]).json
    assert [get(seat).json["status"] for seat in seats.values()] == ["X wins"] * 2
    assert (state["winner"], state["moves"]) == ("X", [])


def test_the_computer_replies_within_the_request(url):
    state = post(f"{url}games", "opponent=computer&seat=O").json
    assert (state["seats"], state["player"], len(state["moves"])) == (["O"], "O", 8)
    assert len(post(hrefs(state)[0]).json["moves"]) == 6


def test_of_twenty_simultaneous_posts_exactly_one_succeeds(url):
    state, line = post(f"{url}games", {"opponent": "self"}).json, threading.Barrier(20)

    def race(href):
        line.wait()
        return post(href).status

    with ThreadPoolExecutor(20) as pool:
        for marks in range(1, 5):
            assert sorted(pool.map(race, (hrefs(state) * 4)[:20])) == [200] + [410] * 19
            state = get(state["self"]).json
            assert len(state["display"]["pieces"]) == marks


def test_one_seat_never_sees_the_others_uris(url):
    seen = {"X": set(), "O": set()}

    def as_seat(seat, reply):
        seen[seat].update(TOKEN.findall(f"{reply.headers}{reply.text}"))
        return reply

    state = as_seat("X", post(f"{url}games")).json
    invitation = state["invitations"][0]["href"]
    as_seat("O", get(invitation))
    as_seat("O", get(invitation, page=True))
    seats = {"X": state["self"], "O": as_seat("O", post(invitation)).json["self"]}
    for look in (get, post):
        assert as_seat("X", look(invitation)).status == 410
    while player := state["player"]:
        for seat, uri in seats.items():
            as_seat(seat, get(uri, page=True))
            assert bool(as_seat(seat, get(uri)).json["moves"]) == (seat == player)
        move = hrefs(get(seats[player]).json)[0]
        state = as_seat(player, post(move)).json
        as_seat(player, post(move))
    assert seen["X"] & seen["O"] == {token_of(invitation)}
    assert len(seen["X"]) > 20 and len(seen["O"]) > 15


def test_only_the_host_sees_invitations():
    with serving(lambda: counting(seats=["a", "b", "c"])) as url:
        host = post(f"{url}games", {"seat": "b"}).json
        assert [each["seat"] for each in host["invitations"]] == ["a", "c"]
        guest = post(host["invitations"][0]["href"]).json
        assert (guest["seats"], guest["invitations"], len(guest["moves"])) == (["a"], [], 2)
        assert get(host["self"]).json["invitations"] == host["invitations"][1:]


def test_get_changes_nothing(url):
    state = post(f"{url}games").json
    invitation, before = state["invitations"][0]["href"], get(state["self"])
    for method in ("GET", "HEAD"):
        for page in (False, True):
            assert request(method, invitation, page=page).status == 200
            assert request(method, hrefs(state)[0], page=page).status == 405
    now = get(state["self"])
    assert (now.text, now.headers["ETag"]) == (before.text, before.headers["ETag"])
    assert (post(invitation).status, post(hrefs(state)[0]).status) == (201, 200)


def test_polling_gets_304_until_something_happens(url):
    state = post(f"{url}games").json
    for href in (state["invitations"][0]["href"], hrefs(state)[0]):
        known = {"If-None-Match": get(state["self"]).headers["ETag"]}
        assert get(state["self"], headers=known).status == 304
        post(href)
        assert get(state["self"], headers=known).status == 200


def test_a_used_or_superseded_uri_is_gone_and_any_other_is_not_found(url):
    state = post(f"{url}games").json
    used, sibling, *_ = hrefs(state)
    post(used)
    assert [look(href).status for href in (used, sibling) for look in (post, get)] == [410] * 4
    with serving() as elsewhere:
        foreign = token_of(hrefs(post(f"{elsewhere}games").json)[0])
    token = token_of(used)
    altered = ("A" if token[0] != "A" else "B") + token[1:]
    for unknown in (foreign, altered, token[:-1], f"{token}A", token_of(state["self"]), "%C3%A9"):
        assert post(f"{url}moves/{unknown}").status == 404
    assert get(f"{url}seats/{token}").status == 404


def test_uris_do_not_come_from_the_seed():
    def tokens():
        with serving() as url:
            return TOKEN.findall(post(f"{url}games").text)

    both = tokens() + tokens()
    assert len(set(both)) == len(both) == 22
    # Each of the first 22 letters varies, and a letter holds 6 bits.
    assert all(len({token[place] for token in both}) > 5 for place in range(22))


def test_a_browser_is_sent_back_to_its_seat_after_each_post(url):
    created = post(f"{url}games", "opponent=self", page=True)
    seat = created.headers["Location"]
    played = post(hrefs(get(url + seat[1:]).json)[0], page=True)
    assert (created.status, played.status, played.headers["Location"]) == (303, 303, seat)


@pytest.mark.parametrize("page", [False, True])
def test_every_reply_forbids_referers_and_caching(url, page):
    state = post(f"{url}games").json
    uris = [url, state["self"], state["invitations"][0]["href"], hrefs(state)[0], f"{url}nothing"]
    for reply in [*(get(uri, page=page) for uri in uris), post(hrefs(state)[0], page=page)]:
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert reply.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("size", [0, 2])
def test_a_games_text_is_escaped(size):
    markup = "\"'><x-markup>&"
    pieces = [Piece((0, 0), markup, markup, caption=markup), Piece((1, 0), markup)][:size]

    def open_world():
        return counting(
            seats=[markup, f"{markup}2"],
            offers=lambda world: [Offer(markup, Add(1), cell=(0, 0)), Offer("\ud800", Add(2))],
            display=lambda world: Display(size, size, pieces, [markup]),
            help=markup,
        )

    with serving(open_world) as url:
        state = post(f"{url}games").json
        assert state["moves"][0]["label"] == markup
        pages = [get(uri, page=True) for uri in (url, state["self"])]
        pages.append(get(state["invitations"][0]["href"], page=True))
        pages.append(post(f"{url}games", {"seat": "<x-markup>"}, page=True))
    for page in pages:
        assert "&lt;x-markup&gt;" in page.text
        assert "<x-markup" not in page.text and "\"'" not in page.text


def test_numpy_numbers_reach_the_client_as_numbers():
    cell = tuple(np.zeros(2, np.int64))
    display = Display(np.int64(1), 1, [Piece(cell, "o", bar=np.float32(0.5), lit=np.True_)])
    with serving(lambda: counting(display=lambda world: display)) as url:
        state = post(f"{url}games").json
        assert "width: 50.0%" in get(state["self"], page=True).text
    (piece,) = state["display"]["pieces"]
    assert (piece["cell"], piece["bar"], piece["lit"]) == ([0, 0], 0.5, True)


def test_a_guest_without_cookies_may_send_the_form_twice_but_no_other_form_works(url):
    host = post(f"{url}games").json
    invitation = host["invitations"][0]["href"]
    guests, others = (
        "claim=" + re.search(r'name="claim" value="(\w+)"', get(invitation, page=True).text)[1]
        for _ in range(2)
    )
    with ThreadPoolExecutor(4) as pool:
        (seat,) = set(pool.map(lambda form: post(invitation, form).json["self"], [guests] * 4))
    assert get(seat).json["seats"] == ["O"]
    for wrong in (others, "claim=", guests[:-1], ""):
        assert post(invitation, wrong).status == 410
        assert get(invitation, page=True, headers={"Cookie": wrong}).status == 410
    assert guests[6:] not in get(host["self"]).text + get(host["self"], page=True).text


def test_a_claim_goes_to_one_invitation_only_and_ends_with_its_game():
    with serving(lambda: counting(goal=1), max_games=1) as url:
        host = post(f"{url}games").json
        invitation = host["invitations"][0]["href"]
        cookie, *terms = get(invitation, page=True).headers["Set-Cookie"].split("; ")
        assert {"HttpOnly", f"Path=/invitations/{token_of(invitation)}"} <= set(terms)
        assert post(invitation, headers={"Cookie": cookie}).status == 201
        post(hrefs(host)[0])
        post(f"{url}games")
        assert post(invitation, headers={"Cookie": cookie}).status == 410


def test_every_uri_may_end_in_a_slash(url):
    state = post(f"{url}games/").json
    uris = state["invitations"][0]["href"], hrefs(state)[0]
    assert [post(f"{uri}/").status for uri in uris] == [201, 200]
    assert get(f"{state['self']}/").json["self"] == state["self"]


def test_a_link_cut_short_is_not_blamed_on_a_restart(url):
    reply = get(post(f"{url}games").json["self"][:-3])
    assert reply.status == 404 and "cut short" in reply.json["error"]


def test_programs_keep_the_games_name_beside_its_title(url):
    front = get(url).json
    assert (front["game"], front["title"]) == ("Tictactoe", "Tic-tac-toe")


def test_a_move_that_the_display_hides_is_not_marked_for_the_other_seat():
    offers = [Offer("hide here", Add(1), cell=(0, 0))]
    with serving(lambda: counting(offers=lambda _: offers, display=lambda _: Display(2, 1))) as url:
        state = post(f"{url}games", {"opponent": "computer", "seat": "b"}).json
        assert "changed" not in get(state["self"], page=True).text
