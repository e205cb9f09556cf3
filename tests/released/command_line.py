"""The commands, as their own help gives them."""

import io
import re
import sys
from contextlib import redirect_stdout
from unittest import mock

from ecs_game.cli import main


def ecs_game(*arguments):
    """What `ecs-game` prints, run in this process. It must succeed."""
    argv = ["ecs-game", *map(str, arguments)]
    with mock.patch.object(sys, "argv", argv), redirect_stdout(io.StringIO()) as printed:
        try:
            main()
        except SystemExit as stop:
            assert not stop.code, f"{argv} gave the exit status {stop.code}"
    return printed.getvalue()


def entries(text, heading):
    """The entries under a heading of a help text, each as its term and its explanation."""
    section = text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    found = [each.strip() for each in re.split(r"^  (?=\S)", section, flags=re.M)[1:]]
    terms = [re.split(r"\s{2,}", each)[0] for each in found]
    return {term: " ".join(each.split()) for term, each in zip(terms, found, strict=True)}


def describe(command):
    """For `ecs-game run`, say: whether each argument is required, and what each flag takes."""
    text = ecs_game(*command.split()[1:], "--help")
    arguments = entries(text, "Arguments").values()
    flags = {}
    for term, explanation in entries(text, "Options").items():
        words = term.replace(",", " ").split()
        default = re.search(r"\[default: ([^;\]]+)", explanation)
        for flag in (word for word in words if word.startswith("-")):
            flags[flag] = {"takes": "nothing" if words[-1].startswith("-") else "a value"}
            flags[flag] |= {"default": default[1]} if default else {}
            flags[flag] |= {"required": True} if "required]" in explanation else {}
    return {"arguments": ["required]" in each for each in arguments], "flags": flags}
