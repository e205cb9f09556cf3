"""The recorded data: JSON, with one entry to a line."""

import json
from pathlib import Path

RECORDED = Path(__file__).with_name("recorded")


def read(name):
    return json.loads((RECORDED / f"{name}.json").read_text("utf-8"))


def write(name, entries):
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    (RECORDED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
