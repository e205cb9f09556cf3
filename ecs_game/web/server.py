"""Listening on a port."""

import errno
import ipaddress
import os
import socket

import uvicorn

from ecs_game import InputError
from ecs_game.web.app import make_app
from ecs_game.web.lobby import Lobby


class Server:
    """It has its port from the moment it is made, so `url` is true even for port 0."""

    def __init__(self, lobby: Lobby, host: str, port: int) -> None:
        self._socket = _listen(host, port)
        name, port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(name)
        self.is_local = address.is_loopback
        if address.is_unspecified:
            name = socket.gethostname()
        self.url = f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"
        config = uvicorn.Config(
            make_app(lobby),
            # An access log would list every secret URI. The lobby logs games and moves instead.
            access_log=False,
            log_config=None,
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        # The socket module would take it for every address.
        raise InputError("--host cannot be empty; give an address, such as 127.0.0.1")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        if code == errno.EADDRINUSE:
            raise InputError(
                f"port {port} is already in use; choose another with --port N, or any with --port 0"
            ) from None
        cause = os.strerror(code) if code > 0 else "no such address"
        raise InputError(f"cannot listen on {host!r}, port {port}: {cause}") from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
