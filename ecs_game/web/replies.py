"""Each reply in two forms: JSON for programs, and a page for browsers."""

import dataclasses
import json
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import jinja2
from starlette.requests import Request
from starlette.responses import Response

from ecs_game.turns import wording
from ecs_game.turns.colours import NOBODYS, change_colour, seat_colours
from ecs_game.turns.display import arrange, each_cell
from ecs_game.web import bodies, claims
from ecs_game.web.lobby import Lobby
from ecs_game.web.matches import SeatView
from ecs_game.web.refusals import Refusal
from ecs_game.web.tokens import Kind

# Every address here is a secret, and no page has reason to load or run anything of another's.
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ecs_game.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    nobodys=NOBODYS,
    arrange=arrange,
    each_cell=each_cell,
    change_colour=change_colour,
    wording=wording,
)
# Not `request.url.hostname`, which in older Starlettes raises on a malformed Host header.
_LOCAL_ROOT = re.compile(r"\w+://(127\.0\.0\.1|localhost|\[::1\])[:/]", re.IGNORECASE)


class Replies:
    """The ways to answer one request."""

    def __init__(self, request: Request, lobby: Lobby) -> None:
        self._request, self._lobby = request, lobby
        self._as_page = "text/html" in request.headers.get("accept", "")
        self._root = str(request.base_url)

    def front(self) -> Response:
        fields = bodies.choices(self._lobby.game.seats)
        start = {"method": "POST", "href": f"{self._root}games", "fields": fields}
        return self._either("front", {"help": self._lobby.game.help, "start": start})

    def invitation(
        self, token: str, seat: str, taken: bool = False, sender: SeatView | None = None
    ) -> Response:
        join = {"method": "POST", "href": self._uri(Kind.INVITATION, token)}
        claim = claims.shown(self._request) or claims.new()
        response = self._either(
            "invitation", {"seat": seat, "join": join}, claim=claim, taken=taken, sender=sender
        )
        if self._as_page:
            claims.keep(claim, token, self._request, response)
        return response

    def seat(self, view: SeatView) -> Response:
        tag = f'"{view.version}{"p" if self._as_page else ""}"'
        if tag in self._request.headers.get("if-none-match", ""):
            return Response(None, HTTPStatus.NOT_MODIFIED, _HEADERS | {"ETag": tag})
        state = self._state(view)
        response = self._either("seat", state, headers={"ETag": tag}, view=view, tag=tag)
        for invitation in view.invitations if self._as_page else ():
            claims.keep_sender(view.token, invitation.token, self._request, response)
        return response

    def after_post(self, view: SeatView, status: HTTPStatus) -> Response:
        """A browser is sent on to the seat, so that reloading repeats nothing."""
        if self._as_page:
            place = {"Location": f"/{Kind.SEAT}/{view.token}"}
            return Response(None, HTTPStatus.SEE_OTHER, _HEADERS | place)
        header = "Location" if status is HTTPStatus.CREATED else "Content-Location"
        place = {header: self._uri(Kind.SEAT, view.token)}
        return self._either("seat", self._state(view), status, place)

    def refusal(self, refusal: Refusal) -> Response:
        told = {"error": str(refusal), "home": self._root}
        return self._either(
            "refusal", told, refusal.status, refusal.headers, heading=refusal.heading
        )

    def _uri(self, kind: Kind, token: str) -> str:
        return f"{self._root}{kind}/{token}"

    def _state(self, view: SeatView) -> dict[str, Any]:
        own, seats = self._uri(Kind.SEAT, view.token), self._lobby.game.seats
        return {
            "self": own,
            "home": self._root,
            "seats": view.seats,
            "status": view.status,
            "player": view.player,
            "winner": view.winner,
            "display": dataclasses.asdict(view.display) | {"text": str(view.display)},
            "moves": [
                {
                    "label": move.label,
                    "cell": move.cell,
                    "href": self._uri(Kind.MOVE, move.token),
                    "effect": move.effect,
                    "change": move.change,
                }
                for move in view.moves
            ],
            "invitations": [
                {"seat": each.label, "href": self._uri(Kind.INVITATION, each.token)}
                for each in view.invitations
            ],
            "joined": [
                {
                    "seat": seat,
                    "invite_again": f"{own}/invite/{seats.index(seat)}" if view.is_host else None,
                }
                for seat in view.joined
            ],
            "rematch": None if view.player else {"href": f"{own}/rematch", "asked": view.rematch},
        }

    def _either(
        self,
        template: str,
        data: dict[str, Any],
        status: HTTPStatus = HTTPStatus.OK,
        headers: Mapping[str, str] | None = None,
        **context: Any,
    ) -> Response:
        data = {"game": self._lobby.name, "title": self._lobby.title} | data
        headers = {**_HEADERS, **(headers or {})}
        if not self._as_page:
            text = json.dumps(data, default=_plain_value)
            return Response(text + "\n", status, headers, "application/json")
        page = _TEMPLATES.get_template(f"{template}.html").render(
            context,
            data=data,
            game=self._lobby.game,
            colours=seat_colours(self._lobby.game.seats),
            is_local=bool(_LOCAL_ROOT.match(self._root)),
        )
        return Response(page.encode(errors="replace"), status, headers, "text/html")


def _plain_value(value: Any) -> Any:
    """A game that works on columns gives NumPy numbers."""
    return value.item() if hasattr(value, "item") else str(value)
