"""Reaching a Dask scheduler, or saying in one line and in good time why not."""

import contextlib
import logging
import queue
import re
import threading
from collections.abc import Iterator
from typing import Any

from ecs_game import InputError

_SECONDS_TO_CONNECT = 10.0
_SECONDS_TO_GREET = 3.0


@contextlib.contextmanager
def connected(client_class: Any, address: str) -> Iterator[Any]:
    found = re.fullmatch(r"(?:\w+://)?(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", address)
    if not found or not 0 < int(found[1]) < 65536:
        raise InputError(f"a scheduler is an address, tcp://HOST:PORT, not {address!r}")
    with _without_logged_tracebacks():
        client = client_class.__new__(client_class)
        try:
            _start(client, address)
        except BaseException:
            # A Client that failed to start would hang at exit, trying to close.
            client.status = "closed"
            raise
        with contextlib.closing(client):
            yield client


def _start(client: Any, address: str) -> None:
    """On a thread, since Dask waits for ever on a port that accepts and then says nothing."""
    failures: queue.SimpleQueue[object] = queue.SimpleQueue()

    def start() -> None:
        try:
            client.__init__(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            failures.put(None)
        except Exception as error:
            failures.put(error)

    threading.Thread(target=start, daemon=True).start()
    try:
        failure = failures.get(timeout=_SECONDS_TO_CONNECT + _SECONDS_TO_GREET)
    except queue.Empty:
        failure = "it does not answer as a scheduler does; is this the dashboard's port?"
    if failure is not None:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {failure}")


@contextlib.contextmanager
def _without_logged_tracebacks() -> Iterator[None]:
    """Dask logs its own for a Ctrl-C or a lost scheduler, which we report in a line."""

    def is_brief(record: logging.LogRecord) -> bool:
        return not record.exc_info

    loggers = [logging.getLogger(name) for name in ("distributed.client", "tornado.application")]
    for logger in loggers:
        logger.addFilter(is_brief)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_brief)
