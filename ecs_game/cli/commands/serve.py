"""`ecs-game serve`."""

import contextlib
import logging
from typing import Annotated

import typer

from ecs_game.cli import games, options, terminal


def command(
    game: games.Game,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="With 0, any port that is free.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    max_games: Annotated[
        int, typer.Option(min=1, metavar="N", help="Hold at most N games at once.")
    ] = 500,
    idle_minutes: Annotated[
        int, typer.Option(min=1, max=525_600, metavar="N", help="Drop a game idle this long.")
    ] = 60,
    seed: games.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Serve a turn-based game over HTTP, to browsers and to programs."""
    from ecs_game.extras import require

    for library in ("starlette", "uvicorn", "jinja2"):
        require(library, "web")
    from ecs_game.web.lobby import Lobby
    from ecs_game.web.server import Server

    lobby = Lobby(games.opener(game, plugins, seed, settings), max_games, idle_minutes * 60)
    server = Server(lobby, host, port)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    terminal.say(f"Serving {terminal.plain(lobby.title)} at {server.url} (Ctrl-C stops it)")
    if not server.is_local:
        terminal.note("This is plain HTTP: whoever can read the traffic can take a player's seat.")
    with contextlib.suppress(KeyboardInterrupt):
        server.run()
