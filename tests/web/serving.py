"""A real server on loopback, and a client that follows no redirect and uses no proxy."""

import http.client
import json
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from ecs_game import load_scene
from ecs_game.web.lobby import Lobby
from ecs_game.web.server import Server


def tictactoe():
    return load_scene("tictactoe")


@contextmanager
def serving(open_world=tictactoe, max_games=500, idle_seconds=3600, port=0, **options):
    """The URL of a server on a free port, or the one given."""
    server = Server(Lobby(open_world, max_games, idle_seconds, **options), "127.0.0.1", port)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def request(method, url, body=None, page=False, headers=None):
    parts = urlsplit(url)
    headers = ({"Accept": "text/html,*/*"} if page else {}) | (headers or {})
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, parts.path, body, headers)
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())


def get(url, **options):
    return request("GET", url, **options)


def post(url, body=None, **options):
    return request("POST", url, body, **options)


def hrefs(state):
    return [move["href"] for move in state["moves"]]


def token_of(url):
    return url.rpartition("/")[2]
