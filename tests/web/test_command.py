import re
import signal
import socket
import subprocess
import sys

import pytest

from tests.commands import ecs_game
from tests.web.serving import get, hrefs, post, token_of


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_it_serves_on_loopback_logs_no_token_and_stops_at_ctrl_c():
    command = [sys.executable, "-m", "ecs_game", "serve", "duel", "--port", "0", "--max-games", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            state = post(f"{url}games").json
            uris = [state["self"], state["invitations"][0]["href"], *hrefs(state)]
            for uri in uris:
                get(uri, page=True)
                post(uri)
            assert post(f"{url}games").status == 503
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in log
    assert f"game 1: red plays {state['moves'][0]['label']!r}: blue to move" in log
    assert not [uri for uri in uris if token_of(uri)[:8] in log]


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = ecs_game("serve", "tictactoe", "--port", port)
    assert result.exit_code == 2 and f"port {port} is already in use" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["skirmish"], "not a game"), (["duel", "--host", ""], "--host cannot be empty")],
)
def test_bad_arguments_are_refused_before_it_listens(arguments, message):
    result = ecs_game("serve", *arguments, "--port", 0)
    assert result.exit_code == 2 and message in result.stderr


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = ecs_game("serve", "tictactoe", "--port", 0)
    assert result.exit_code == 2 and "pip install" in result.stderr and "[web]" in result.stderr
