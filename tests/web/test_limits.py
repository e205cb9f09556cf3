import gc
import logging
import tracemalloc

import pytest

from ecs_game.web import bodies
from ecs_game.web.lobby import Lobby
from ecs_game.web.matches import Opponent
from ecs_game.web.refusals import Refusal
from tests.turns.games import Add, counting
from tests.web.serving import get, hrefs, post, serving, token_of


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_game_expires_after_its_last_post_however_much_it_is_watched():
    clock = Clock()
    with serving(idle_seconds=100, clock=clock) as url:
        idle, busy = post(f"{url}games").json, post(f"{url}games").json
        clock.now = 99
        assert get(idle["self"]).status == post(hrefs(busy)[0]).status == 200
        clock.now = 100
        invitation = idle["invitations"][0]["href"]
        for reply in (get(idle["self"]), post(hrefs(idle)[0]), post(invitation)):
            assert reply.status == 410 and "expired" in reply.json["error"]
        assert get(busy["self"]).status == 200


def test_a_full_server_refuses_new_games_until_one_finishes_or_expires():
    clock = Clock()
    with serving(lambda: counting(goal=1), max_games=2, idle_seconds=30, clock=clock) as url:
        first, second = post(f"{url}games").json, post(f"{url}games").json
        full = post(f"{url}games")
        assert (full.status, full.headers["Retry-After"]) == (503, "30")
        assert "limit of games under way (2)" in full.json["error"]
        assert post(hrefs(second)[0]).json["winner"] == "a"
        assert [post(f"{url}games").status for _ in range(2)] == [201, 503]
        assert (get(first["self"]).status, get(second["self"]).status) == (200, 410)
        clock.now = 30
        assert post(f"{url}games").status == 201


def test_spent_uris_are_remembered_without_memory():
    lobby = Lobby(lambda: counting(goal=20), max_games=1, idle_seconds=60)

    def memory_after_games(count):
        for _ in range(count):
            view = lobby.create(Opponent.SELF, "a")
            while view.moves:
                view = lobby.play(view.moves[0].token)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    oldest = lobby.play(lobby.create(Opponent.SELF, "a").moves[1].token)
    view = oldest
    while view.moves:
        view = lobby.play(view.moves[1].token)
    logging.disable(logging.INFO)
    tracemalloc.start()
    try:
        before = memory_after_games(5)
        # A set of these games' 2,000 tokens would take over 200 kB.
        assert memory_after_games(50) - before < 50_000
    finally:
        tracemalloc.stop()
        logging.disable(logging.NOTSET)
    with pytest.raises(Refusal) as refused:
        lobby.play(oldest.moves[0].token)
    assert refused.value.status == 410


@pytest.mark.parametrize("chunked", [False, True])
def test_a_long_body_is_refused_and_spends_nothing(url, chunked):
    def body(size):
        return iter([b" " * 1000, b" " * (size - 1000)]) if chunked else b" " * size

    state = post(f"{url}games").json
    for uri in (f"{url}games", state["invitations"][0]["href"], hrefs(state)[0]):
        refused = post(uri, body(1025))
        assert refused.status == 413 and "at most 1,024 bytes" in refused.json["error"]
        assert post(uri, body(1024)).status in (200, 201)


def test_a_body_that_never_comes_is_given_up_on(url, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_SECONDS", 0.05)
    assert post(f"{url}games", headers={"Content-Length": "5"}).status == 408


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"opponent": "cat"}, "choose from friend, computer, self"),
        ({"seat": ["X"]}, "choose from X, O"),
        ("sate=X", "no field 'sate'; a new game takes opponent and seat"),
        ("{", "a JSON object"),
        ("[]", "a JSON object"),
        ('{"a":' + "[" * 1000, "a JSON object"),
        (b"\xff", "a JSON object"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_body_is_explained(url, body, message):
    reply = post(f"{url}games", body)
    assert reply.status == 400 and message in reply.json["error"]


def test_another_sites_page_cannot_start_games(url):
    assert post(f"{url}games", headers={"Sec-Fetch-Site": "cross-site"}).status == 403


@pytest.mark.parametrize("host", ["[", 'a"><b>', "a:b:c", ""])
def test_a_malformed_host_header_breaks_no_page(url, host):
    seat = post(f"{url}games").json["self"]
    reply = get(seat, page=True, headers={"Host": host})
    assert reply.status == 200 and "<b>" not in reply.text


def test_a_fault_in_the_rules_stops_that_game_alone_and_logs_no_token(caplog):
    def faulty(world):
        if Add(2) in world.read(Add):
            raise ZeroDivisionError("a secret of the rules")

    caplog.set_level(logging.DEBUG)
    with serving(lambda: counting(system=faulty)) as url:
        broken, sound = post(f"{url}games").json, post(f"{url}games").json
        reply = post(hrefs(broken)[1])
        assert reply.status == 500 and "secret" not in reply.text
        assert "a fault in its rules" in get(broken["self"]).json["error"]
        assert post(hrefs(sound)[0]).status == 200
    assert "a secret of the rules" in caplog.text
    assert token_of(hrefs(broken)[1]) not in caplog.text
