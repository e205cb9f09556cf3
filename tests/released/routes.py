"""A visit to every route of `ecs-game serve`, as a program would make it."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing


def visit():
    """For each method and route, the status of the reply and the keys of its JSON."""
    command = [sys.executable, "-u", "-m", "ecs_game", "serve", "tictactoe", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            return _visit(int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1]))
        finally:
            server.kill()


def _visit(port):
    replies = {}

    def ask(method, route, path=None, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, path or route, body and json.dumps(body))
            reply = connection.getresponse()
            text = reply.read().decode()
        is_json = text and "json" in reply.headers.get("Content-Type", "")
        keys = sorted(json.loads(text)) if is_json else []
        replies[f"{method} {route}"] = {"status": reply.status, "keys": keys}
        return text

    game = ask("POST", "/games", body={"opponent": "friend"})
    paths = {route: route for route in ("/", "/games")}
    paths |= {f"/static/{name}": None for name in ("icon.svg", "page.css", "seat.js")}
    for kind in ("seats", "invitations", "moves"):
        paths[f"/{kind}/TOKEN"] = re.search(rf"/{kind}/[\w-]+", game)[0]
    for route, path in paths.items():
        ask("GET", route, path)
        ask("HEAD", route, path)
    for route in ("/invitations/TOKEN", "/moves/TOKEN"):
        ask("POST", route, paths[route])
    return replies
