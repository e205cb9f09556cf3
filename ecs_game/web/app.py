"""The routes. Only POST changes anything, since chat programs and browsers GET links unasked."""

from collections.abc import Callable
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ecs_game.web import bodies, claims
from ecs_game.web.lobby import Lobby
from ecs_game.web.matches import SeatView
from ecs_game.web.refusals import Refusal
from ecs_game.web.replies import Replies
from ecs_game.web.tokens import Kind


def make_app(lobby: Lobby) -> Starlette:
    async def front(request: Request) -> Response:
        return Replies(request, lobby).front()

    async def games(request: Request) -> Response:
        if request.method != "POST":
            return await front(request)
        # The one POST that needs no secret, so any page on the web could fill the lobby by it.
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise Refusal(HTTPStatus.FORBIDDEN, "A page of another site cannot start a game.")
        asked = bodies.new_game(await bodies.read(request), lobby.game.seats)
        view = await run_in_threadpool(lobby.create, *asked)
        return Replies(request, lobby).after_post(view, HTTPStatus.CREATED)

    async def seat(request: Request) -> Response:
        return Replies(request, lobby).seat(lobby.view(request.path_params["token"]))

    async def invitation(request: Request) -> Response:
        token, replies = request.path_params["token"], Replies(request, lobby)
        if request.method == "POST":
            claim = claims.shown(request, await bodies.read(request))
            return replies.after_post(lobby.join(token, claim), HTTPStatus.CREATED)
        if view := lobby.claimed(token, claims.shown(request)):
            return replies.invitation(token, view.seats[0], taken=True)
        sender = lobby.sender_of(token, claims.sender(request))
        return replies.invitation(token, lobby.invited_to(token), sender=sender)

    async def move(request: Request) -> Response:
        token = request.path_params["token"]
        if request.method != "POST":
            lobby.require(Kind.MOVE, token)
            message = "A move is played by POST."
            raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, message, {"Allow": "POST"})
        return await act(request, lobby.play, token)

    async def rematch(request: Request) -> Response:
        return await act(request, lobby.rematch, request.path_params["token"])

    async def invite_again(request: Request) -> Response:
        token, number = request.path_params["token"], request.path_params["number"]
        if number >= len(lobby.game.seats):
            raise Refusal(HTTPStatus.NOT_FOUND, "This game has no such seat.")
        return await act(request, lobby.invite_again, token, lobby.game.seats[number])

    async def act(request: Request, action: Callable[..., SeatView], *arguments: str) -> Response:
        sent_from = bodies.seat_in_form(await bodies.read(request))
        try:
            view = await run_in_threadpool(action, *arguments)
        except Refusal as refusal:
            # A form from a page that is out of date, as after a double click, leads to the game.
            if not sent_from or refusal.status not in (HTTPStatus.GONE, HTTPStatus.CONFLICT):
                raise
            view = lobby.view(sent_from)
        return Replies(request, lobby).after_post(view, HTTPStatus.OK)

    async def refuse(request: Request, error: Exception) -> Response:
        return Replies(request, lobby).refusal(_as_refusal(error))

    handlers = [
        ("/games", games, ["GET", "POST"]),
        (f"/{Kind.SEAT}/{{token}}", seat, ["GET"]),
        (f"/{Kind.SEAT}/{{token}}/rematch", rematch, ["POST"]),
        (f"/{Kind.SEAT}/{{token}}/invite/{{number:int}}", invite_again, ["POST"]),
        (f"/{Kind.INVITATION}/{{token}}", invitation, ["GET", "POST"]),
        (f"/{Kind.MOVE}/{{token}}", move, ["GET", "POST"]),
    ]
    app = Starlette(
        routes=[
            Route("/", front),
            # A trailing slash is answered in place, since `curl -d` follows no redirect.
            *(
                Route(path + end, handler, methods=methods)
                for path, handler, methods in handlers
                for end in ("", "/")
            ),
            Mount("/static", StaticFiles(packages=[("ecs_game.web", "static")])),
        ],
        exception_handlers={Refusal: refuse, HTTPException: refuse, Exception: refuse},
    )
    app.router.redirect_slashes = False
    return app


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        return Refusal(status, f"{status.description}.", error.headers)
    # Starlette raises it again after this reply, and uvicorn logs the traceback.
    return Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "The game failed; the server's log says why.")
