"""How a browser shows that it is the one that took an invitation, or the one that sent it.

The invitation's page gives each browser a secret of its own before the seat is taken, because the
reply to the first click of a double click never arrives. It is in a cookie, for a guest who comes
back, and in the form, for a browser that keeps no cookies.

The host's page leaves a cookie with their seat in it, so that their own invitation can lead back.
"""

import re
import secrets

from starlette.requests import Request
from starlette.responses import Response

from ecs_game.web.tokens import Kind

_NAME, _SENDER = "claim", "sender"
_SHAPE = re.compile(r"[0-9a-f]{36}")
_KEPT_SECONDS = 30 * 24 * 3600


def new() -> str:
    return secrets.token_hex(18)


def shown(request: Request, body: bytes = b"") -> str | None:
    in_form = body.decode(errors="replace").removeprefix(f"{_NAME}=")
    return next(filter(_SHAPE.fullmatch, [request.cookies.get(_NAME, ""), in_form]), None)


def sender(request: Request) -> str | None:
    return request.cookies.get(_SENDER)


def keep(claim: str, invitation: str, request: Request, response: Response) -> None:
    _set_cookie(_NAME, claim, invitation, request, response)


def keep_sender(seat: str, invitation: str, request: Request, response: Response) -> None:
    _set_cookie(_SENDER, seat, invitation, request, response)


def _set_cookie(
    name: str, value: str, invitation: str, request: Request, response: Response
) -> None:
    """The browser sends it back to this invitation's address alone."""
    response.set_cookie(
        name,
        value,
        _KEPT_SECONDS,
        path=f"/{Kind.INVITATION}/{invitation}",
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",
    )
