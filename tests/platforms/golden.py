"""Every demo's digests, which are the same on every platform.

python -m tests.platforms.golden --record    after a change to a demo, a rule or the digest
"""

import argparse
import json
import sys
from pathlib import Path

from ecs_game import load_scene
from ecs_game.runs import Run
from ecs_game.saves.platforms import this_platform
from tests.saves.demos import DEMOS, length_of

RECORD = Path(__file__).with_suffix(".json")
WHOLE = 3600
"""Ticks, for a demo that has not ended by then."""
_SHORTER = {"flocking": 600}


def digests_of(demo, whole=False):
    """At its start, in the thick of its action, and if `whole` at its end."""
    run = Run(load_scene(demo))
    for tick in (0, length_of(demo), _SHORTER.get(demo, WHOLE))[: 3 if whole else 2]:
        while run.world.ticks < tick and not run.over:
            run.step()
        yield f"tick {run.world.ticks}: {run.world.digest()}"


def difference(demo, whole=False):
    """The first, or "" if there is none."""
    recorded = json.loads(RECORD.read_text()).get(demo, ["nothing"])
    for found, expected in zip(digests_of(demo, whole), recorded, strict=False):
        if found != expected:
            return f"found {found}, but recorded {expected}"
    return ""


def main():
    parser = argparse.ArgumentParser(description="Compare the demos with their recorded digests.")
    parser.add_argument("demos", nargs="*", default=DEMOS)
    parser.add_argument("--whole", action="store_true", help=f"to the end, or {WHOLE} ticks")
    parser.add_argument("--record", action="store_true", help="record them anew instead")
    options = parser.parse_args()
    if options.record:
        digests = json.loads(RECORD.read_text()) if RECORD.exists() else {}
        digests |= {demo: list(digests_of(demo, whole=True)) for demo in options.demos}
        kept = {demo: digests[demo] for demo in sorted(DEMOS) if demo in digests}
        RECORD.write_text(json.dumps(kept, indent=1) + "\n", newline="\n")
        return 0
    print(", ".join(f"{name} {value or 'none'}" for name, value in this_platform().items()))
    failures = 0
    for demo in options.demos:
        failures += bool(found := difference(demo, options.whole))
        print(f"  {demo:12} {found or 'same'}", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
