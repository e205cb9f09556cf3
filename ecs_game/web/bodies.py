"""Reading what a client sends."""

import asyncio
import json
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request

from ecs_game.web.matches import Opponent
from ecs_game.web.refusals import Refusal

MAX_BYTES = 1024
MAX_SECONDS = 10


async def read(request: Request) -> bytes:
    """The body, which is refused as soon as it is known to be too long."""
    too_long = Refusal(HTTPStatus(413), f"A request's body may have at most {MAX_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_long
    body = b""
    try:
        async with asyncio.timeout(MAX_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BYTES:
                    raise too_long
    except (TimeoutError, ClientDisconnect):
        message = f"A request's body must arrive within {MAX_SECONDS} seconds."
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, message) from None
    return body


def choices(seats: Sequence[str]) -> dict[str, list[str]]:
    """What a new game may be told. The first value of each is the default."""
    return {"opponent": list(Opponent), "seat": list(seats)}


def new_game(body: bytes, seats: Sequence[str]) -> tuple[Opponent, str]:
    """The opponent and the seat asked for, in JSON or as a form."""
    allowed, given = choices(seats), _fields(body)
    for name, value in given.items():
        if name not in allowed:
            message = f"There is no field {name!r}; a new game takes {' and '.join(allowed)}."
            raise Refusal(HTTPStatus.BAD_REQUEST, message)
        if value not in allowed[name]:
            message = f"The {name} cannot be {value!r}; choose from {', '.join(allowed[name])}."
            raise Refusal(HTTPStatus.BAD_REQUEST, message)
    return Opponent(given.get("opponent", Opponent.FRIEND)), given.get("seat", seats[0])


def seat_in_form(body: bytes) -> str | None:
    """The token of the seat whose page sent a form."""
    return dict(parse_qsl(body.decode(errors="replace"))).get("from")


def _fields(body: bytes) -> dict[str, Any]:
    # By its look and not its Content-Type, since `curl -d` calls JSON a form.
    try:
        text = body.decode().strip()
        if text.startswith("{"):
            return dict(json.loads(text))
        return dict(parse_qsl(text, keep_blank_values=True, strict_parsing=True))
    except (ValueError, RecursionError):
        message = 'The body must be empty, a form, or a JSON object: {"opponent": "computer"}.'
        raise Refusal(HTTPStatus.BAD_REQUEST, message) from None
