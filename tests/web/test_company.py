"""Guests who join, invitations that are made again, and rematches."""

from concurrent.futures import ThreadPoolExecutor

from tests.turns.games import counting
from tests.web.serving import get, hrefs, post, serving, token_of


def two_friends(url, seat=None):
    host = post(f"{url}games", {"seat": seat} if seat else None).json
    guest = post(host["invitations"][0]["href"]).json
    return get(host["self"]).json, guest


def test_inviting_again_takes_the_seat_and_its_moves_from_the_guest(url):
    host, guest = two_friends(url, "O")
    (joined,) = host["joined"]
    assert (joined["seat"], guest["joined"]) == ("X", [])
    again = post(joined["invite_again"]).json
    assert post(joined["invite_again"]).json == again
    lost = get(guest["self"])
    assert lost.status == post(hrefs(guest)[0]).status == 410
    assert "new invitation" in lost.json["error"]
    friend = post(again["invitations"][0]["href"]).json
    assert post(hrefs(friend)[0]).json["status"] == "O to move"


def test_only_the_host_invites_again_and_only_until_the_guest_has_moved(url):
    host, guest = two_friends(url, "O")
    assert post(f"{guest['self']}/invite/1").status == 403
    assert [post(f"{host['self']}/invite/{number}").status for number in (1, 2)] == [409, 404]
    post(hrefs(guest)[0])
    assert post(host["joined"][0]["invite_again"]).status == 409
    assert get(host["self"]).json["joined"] == [] and get(guest["self"]).status == 200


def test_a_game_with_a_replaced_guest_makes_room_like_any_other():
    with serving(lambda: counting(goal=1), max_games=1) as url:
        host = post(f"{url}games").json
        for _ in range(3):
            guest = post(host["invitations"][0]["href"], "claim=" + "a" * 36).json
            host = post(get(host["self"]).json["joined"][0]["invite_again"]).json
        post(hrefs(host)[0])
        assert post(f"{url}games").status == 201
        assert get(guest["self"]).status == 410


def test_an_invitation_leads_back_only_for_its_own_host(url):
    host, other = post(f"{url}games").json, post(f"{url}games").json
    for seat, is_own in (host, True), (other, False):
        cookie = {"Cookie": f"sender={token_of(seat['self'])}"}
        page = get(host["invitations"][0]["href"], page=True, headers=cookie).text
        assert ("your own invitation" in page) == (token_of(host["self"]) in page) == is_own


def test_a_rematch_starts_once_when_everybody_has_asked():
    worlds = []
    with serving(lambda: worlds.append(counting(goal=1)) or worlds[-1]) as url:
        host, guest = two_friends(url)
        assert host["rematch"] is None
        assert post(f"{host['self']}/rematch").json == host
        asking = post(hrefs(host)[0]).json["rematch"]["href"]
        assert [post(asking).json["rematch"]["asked"] for _ in range(2)] == [["a"]] * 2
        before, answer = len(worlds), get(guest["self"]).json["rematch"]["href"]
        with ThreadPoolExecutor(4) as pool:
            assert {reply.status for reply in pool.map(post, [answer] * 4)} == {200}
        again = get(host["self"]).json
        assert (len(worlds) - before, again["status"], again["joined"]) == (1, "a to move", [])
        assert post(hrefs(again)[0]).json["rematch"]["asked"] == []


def test_a_spent_move_leads_only_to_a_seat_that_the_form_names(url):
    state = post(f"{url}games").json
    post(move := hrefs(state)[0])
    back = post(move, f"from={token_of(state['self'])}", page=True)
    assert (back.status, back.headers["Location"]) == (303, f"/seats/{token_of(state['self'])}")
    assert [post(move, body, page=True).status for body in ("", "from=nonsense")] == [410, 404]
