"""How a guest's browser shows that it is the one that took an invitation.

The invitation's page gives each browser a secret of its own before the seat is taken, because the
reply to the first click of a double click never arrives. It is in a cookie, for a guest who comes
back, and in the form, for a browser that keeps no cookies.
"""

import re
import secrets

from starlette.requests import Request
from starlette.responses import Response

from ecs_game.web.tokens import Kind

_NAME = "claim"
_SHAPE = re.compile(r"[0-9a-f]{36}")
_KEPT_SECONDS = 30 * 24 * 3600


def new() -> str:
    return secrets.token_hex(18)


def shown(request: Request, body: bytes = b"") -> str | None:
    in_form = body.decode(errors="replace").removeprefix(f"{_NAME}=")
    return next(filter(_SHAPE.fullmatch, [request.cookies.get(_NAME, ""), in_form]), None)


def keep(claim: str, invitation: str, request: Request, response: Response) -> None:
    """The browser sends it back to this invitation's address alone."""
    response.set_cookie(
        _NAME,
        claim,
        _KEPT_SECONDS,
        path=f"/{Kind.INVITATION}/{invitation}",
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",
    )
