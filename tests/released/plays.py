"""What a battle has come to, in terms that a new field, component or digest leaves alone."""

import hashlib
from operator import attrgetter

import numpy as np

from ecs_game import components
from ecs_game.components import Dead, Health, Position
from ecs_game.runs import Run, survivors

SCENES = ["battle", "siege", "skirmish"]
_EVENT_FIELDS = {
    "Attack": ["source", "target"],
    "Damaged": ["source", "target", "amount"],
    "Died": ["entity"],
    "Heal": ["source", "target"],
    "Healed": ["source", "target", "amount"],
    "Refused": ["source", "target", "reason.name"],
}


def state_of(world):
    outcome = Run(world).outcome
    return {
        "tick": world.ticks,
        "outcome": outcome and [outcome.winner, outcome.reason],
        "alive": survivors(world),
        "positions": _columns(world, Position, Position.x, Position.y),
        "health": _columns(world, Health, Health.current, Health.maximum),
        "dead": _columns(world, Dead),
    }


def course_of(run, every):
    """Play to the end. Gives the state at every so many ticks, with the events since the last."""
    world = run.world
    sent = {name: world.record(getattr(components, name)) for name in _EVENT_FIELDS}
    seen = dict.fromkeys(sent, 0)
    while True:
        moment = state_of(world)
        for name, fields in _EVENT_FIELDS.items():
            events, seen[name] = sent[name][seen[name] :], len(sent[name])
            text = repr(list(map(attrgetter(*fields), events)))
            moment[name] = _brief(len(events), text.encode())
        yield moment
        if run.over:
            return
        for _ in range(every):
            if not run.over:
                run.step()


def _columns(world, kind, *fields):
    rows = world.rows(kind)
    ids = world.entities(rows)
    table = np.column_stack([ids, *(world.column(field)[rows] for field in fields)])
    return _brief(len(ids), table[np.argsort(ids)].astype("<f8").tobytes())


def _brief(count, data):
    return f"{count}: {hashlib.sha256(data).hexdigest()[:12]}" if count else "0"
