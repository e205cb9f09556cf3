"""The recorded data: JSON, with one entry to a line."""

import json
from pathlib import Path

RECORDED = Path(__file__).with_name("recorded")
SECOND = "5a51113"
"""The second release, and the folder of `RECORDED` that holds it."""
MAPS = Path(__file__).with_name("scenes")


def read(name):
    return json.loads((RECORDED / f"{name}.json").read_text("utf-8"))


def of_both(name):
    """What each release recorded under this name."""
    return {"2c24634": read(name), SECOND: read(f"{SECOND}/{name}")}


def entries_of_both(name):
    """The same as one table, by release and key."""
    both = of_both(name).items()
    return {f"{release} {key}": value for release, each in both for key, value in each.items()}


def write(name, entries):
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    (RECORDED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
