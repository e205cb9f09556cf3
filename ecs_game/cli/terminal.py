"""Printing. Names come from files, so all text is plain: never markup, never control codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ecs_game.core.errors import plain as plain

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


def accept_any_text() -> None:
    """Names can be in any script, and the terminal may know only ASCII."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def say(text: str = "") -> None:
    """Print a result on stdout."""
    print(*map(plain, text.split("\n")), sep="\n", flush=True)


def note(text: str) -> None:
    """Print a remark on stderr, where it cannot spoil a result."""
    print(*map(plain, text.split("\n")), sep="\n", file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: int | None) -> Iterator[Callable[[int, str], None]]:
    """A progress bar if stderr is a terminal. It gives a function of (count done, remark)."""
    if not sys.stderr.isatty() or hasattr(sys, "frozen"):  # A built game has no Rich.
        yield lambda done, remark: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
    )
    console = Console(stderr=True, emoji=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(plain(title), total=total, remark="")
        yield lambda done, remark: bar.update(task, completed=done, remark=plain(remark))
