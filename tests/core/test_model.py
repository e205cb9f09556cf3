"""Random sequences of changes keep queries, columns, esper and a dict of dicts in agreement."""

import copy
import dataclasses
import graphlib
from unittest import mock

import esper
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from ecs_game import ChildOf, MissingError, StaleViewError, World, batch
from ecs_game.core.storage import table
from tests.core.kinds import Flag, Label, Mood, Mover, Note, Point, ids, in_a_system

KINDS = [Point, Label, Flag, Mover, Note]
QUERIES = [((), ()), ((Point,), ()), ((Point, Note), (Flag,)), ((Label, Mover), ()), ((), (Note,))]
WATCHED = [Point, Note, ChildOf]


def value_of(kind, number):
    """A component whose fields all follow from one number."""
    if kind is Label:
        return Label(f"n{number % 5}", list(Mood)[number % 2], number % 3 or None)
    return kind(*[number, -number][: len(dataclasses.fields(kind))])


def clash(kinds):
    return Mover in kinds and Flag in kinds


class Model:
    """Applies each step to a world and to plain dicts, which are the specification."""

    def __init__(self, random, watched):
        self.random, self.world = random, World()
        self.entities, self.next_id = {}, 1
        self.despawned = {}
        """What the running system has despawned; until it returns, these can still be named."""
        self.deferred = False
        self.saved, self.views = [], []
        self.left = {}
        """For each entity and class that expires, how many ticks are still to end."""
        self.changes = {(kind, gained): [] for kind in watched for gained in (True, False)}
        """The tick and id of each gain and loss."""
        for kind in watched:
            self.world.watch(kind)

    def values(self):
        kinds = self.random.sample(KINDS, self.random.randint(0, 3))
        return {kind: value_of(kind, self.random.randrange(100)) for kind in kinds}

    def bulk_values(self, count):
        """The arguments for a bulk call, and what each entity should get."""
        arguments, each = [], [{} for _ in range(count)]
        for kind, value in self.values().items():
            values = [value] * count
            if kind in (Point, Label) and self.random.random() < 0.5:
                values = [value_of(kind, self.random.randrange(100)) for _ in range(count)]
                names = [field.name for field in dataclasses.fields(kind)]
                value = batch(kind, **{n: [getattr(v, n) for v in values] for n in names})
            arguments.append(value)
            for held, own in zip(each, values, strict=True):
                held[kind] = own
        return arguments, each

    def some(self, most, among=None):
        among = list(self.entities if among is None else among)
        return self.random.sample(among, self.random.randint(0, min(most, len(among))))

    def give(self, entity, values, ticks=None):
        held = self.entities.setdefault(entity, {})
        if Mover in values:
            held.setdefault(Point, Point())
        held.update(copy.deepcopy(values))
        self.time(entity, values, ticks)

    def time(self, entity, kinds, ticks=None):
        for kind in kinds:
            self.left.pop((entity, kind), None)
            if ticks:
                self.left[entity, kind] = (
                    (ticks + 1, "system") if self.deferred else (ticks, "caller")
                )

    def lifetime(self):
        """A number of ticks or None, and the seconds that ask for it."""
        ticks = self.random.choice([None, None, 1, 2, 3])
        return ticks, ticks and (ticks - self.random.choice([0, 0.5])) / self.world.hz

    def born(self, entity, values):
        assert entity == self.next_id
        self.next_id += 1
        self.give(entity, values)

    def spawn(self):
        if clash(values := self.values()):
            with pytest.raises(ValueError, match="both"):
                self.world.spawn(*values.values())
        else:
            self.born(self.world.spawn(*values.values()), values)

    def spawn_many(self):
        arguments, each = self.bulk_values(count := self.random.choice([0, 1, 3, 70]))
        if not clash(list(map(type, arguments))):
            made = self.world.spawn_many(count, *arguments).tolist()
            for entity, values in zip(made, each, strict=True):
                self.born(entity, values)

    def add(self):
        for entity in self.some(1):
            values = self.values()
            if clash([*values, *self.entities[entity]]):
                with pytest.raises(ValueError, match="both"):
                    self.world.add(entity, *values.values())
            else:
                ticks, seconds = self.lifetime()
                self.world.add(entity, *values.values(), seconds=seconds)
                self.give(entity, values, ticks)

    def add_many(self):
        chosen = self.some(20)
        arguments, each = self.bulk_values(len(chosen))
        kinds = list(map(type, arguments))
        if clash(kinds) or any(clash([*kinds, *self.entities[entity]]) for entity in chosen):
            with pytest.raises(ValueError, match="both"):
                self.world.add(chosen, *arguments)
            return
        ticks, seconds = self.lifetime()
        self.world.add(np.array(chosen, np.int64), *arguments, seconds=seconds)
        for entity, values in zip(chosen, each, strict=True):
            self.give(entity, values, ticks)

    def spawn_child(self):
        for parent in self.some(1):
            self.born(self.world.spawn(ChildOf(parent)), {ChildOf: ChildOf(parent)})

    def adopt(self):
        children = self.some(self.random.choice([1, 20]))
        links = {child: self.random.choice(list(self.entities)[:8]) for child in children}
        everyone = (self.entities | self.despawned).items()
        parents = {e: held[ChildOf].parent for e, held in everyone if ChildOf in held} | links
        given = batch(ChildOf, parent=np.array(list(links.values()), np.int64))
        try:
            graphlib.TopologicalSorter({e: [parent] for e, parent in parents.items()}).prepare()
        except graphlib.CycleError:
            with pytest.raises(ValueError, match="own ancestor"):
                self.world.add(children, given)
            return
        ticks, seconds = self.lifetime()
        self.world.add(children, given, seconds=seconds)
        for child, parent in links.items():
            self.give(child, {ChildOf: ChildOf(parent)}, ticks)

    def add_to_the_despawned(self):
        for entity in self.some(1, set(range(1, self.next_id)) - set(self.entities)):
            if entity in self.despawned:
                self.world.add(entity, Note(), Label())
            else:
                with pytest.raises(MissingError):
                    self.world.add(entity, Note())

    def remove(self):
        kind = self.random.choice([*KINDS, ChildOf])
        for entity in self.some(1):
            if self.entities[entity].pop(kind, None) is None:
                with pytest.raises(MissingError):
                    self.world.remove(entity, kind)
            else:
                self.world.remove(entity, kind)
                self.time(entity, [kind])

    def remove_many(self):
        kind = self.random.choice(KINDS)
        chosen = self.some(20, [entity for entity, held in self.entities.items() if kind in held])
        self.world.remove(chosen, kind)
        for entity in chosen:
            del self.entities[entity][kind]
            self.time(entity, [kind])

    def forget(self, entities):
        for entity in entities:
            if (held := self.entities.pop(entity, None)) is not None and self.deferred:
                self.despawned[entity] = held

    def despawn(self):
        for entity in self.some(1, range(1, self.next_id)):
            self.world.despawn(entity)
            self.forget([entity])

    def despawn_many(self):
        chosen = self.some(self.random.choice([3, 300]), range(1, self.next_id))
        self.world.despawn(chosen + chosen[:2])
        self.forget(chosen)

    def system(self):
        def run(world):
            before = ids(world.query()), world.rows(Point).tolist()
            for step in self.random.choices(CHANGES, k=self.random.randint(1, 8)):
                getattr(self, step)()
            assert (ids(world.query()), world.rows(Point).tolist()) == before

        self.deferred, tick, before = True, self.world.ticks, self.holders()
        in_a_system(self.world, run)
        self.deferred, self.despawned = False, {}
        self.settle(before, tick)
        # The system's own go as it returns, and the others at the end of the tick.
        for setter in "system", "caller":
            before = self.holders()
            for (entity, kind), (ticks, by) in list(self.left.items()):
                if by == setter:
                    self.left[entity, kind] = ticks - 1, by
                    if ticks == 1:
                        self.entities.get(entity, {}).pop(kind, None)
                        del self.left[entity, kind]
            self.settle(before, tick)
        for log in self.changes.values():
            log[:] = [(at, entity) for at, entity in log if at == tick]

    def holders(self):
        return {kind: set(self.matching([kind])) for kind, _ in self.changes}

    def settle(self, before, tick=None):
        """What follows from changes that are applied together."""
        while orphans := [
            entity
            for entity, held in self.entities.items()
            if ChildOf in held and held[ChildOf].parent not in self.entities
        ]:
            self.forget(orphans)
        after = self.holders()
        for (kind, gained), log in self.changes.items():
            changed = after[kind] - before[kind] if gained else before[kind] - after[kind]
            log += [(tick, entity) for entity in sorted(changed)]

    def esper_block(self):
        with self.world.esper():
            assert sorted(esper.get_entities()) == list(self.entities)
            gained = {}
            for _ in range(self.random.randint(1, 6)):
                self.esper_change(gained)
            for kind in KINDS:
                found = {e: v for e, v in esper.get_component(kind) if esper.entity_exists(e)}
                assert found == {e: held[kind] for e, held in self.entities.items() if kind in held}
        for entity, kinds in gained.items():
            if Mover in kinds and Mover in self.entities.get(entity, ()):
                self.entities[entity].setdefault(Point, Point())

    def esper_change(self, gained):
        action = self.random.choice(["create", "add", "remove", "delete", "delete_now"])
        values = self.values()
        if action == "create" and not clash(values):
            assert esper.create_entity(*values.values()) == self.next_id
            self.entities[self.next_id], gained[self.next_id] = copy.deepcopy(values), set(values)
            self.next_id += 1
        for entity in self.some(1):
            held = self.entities[entity]
            if action == "add" and not clash([*values, *held]):
                for value in values.values():
                    esper.add_component(entity, value)
                held.update(copy.deepcopy(values))
                self.time(entity, values)
                gained.setdefault(entity, set()).update(values)
            elif action == "remove":
                for kind in values:
                    assert esper.try_remove_component(entity, kind) == held.pop(kind, None)
                self.time(entity, values)
            elif action.startswith("delete"):
                esper.delete_entity(entity, immediate=action == "delete_now")
                del self.entities[entity]

    def write(self):
        number = self.random.randrange(100)
        for entity in self.some(2):
            held = self.entities[entity]
            if Point in held:
                self.world.column(Point.x)[self.world.rows_of([entity])] = held[Point].x = number
            if Label in held:
                self.world.get(entity, Label).text = held[Label].text = f"w{number}"
            if Note in held:
                self.world.get(entity, Note).value = held[Note].value = number

    def keep_view(self):
        for entity in self.some(1):
            if Point in self.entities[entity]:
                self.views.append((entity, self.world.get(entity, Point)))

    def snapshot(self):
        state = copy.deepcopy((self.entities, self.next_id, self.left, self.changes))
        self.saved.append((self.world.snapshot(), state, self.world.digest()))

    def restore(self):
        for snapshot, state, digest in self.some(1, self.saved):
            self.world.restore(snapshot)
            self.entities, self.next_id, self.left, self.changes = copy.deepcopy(state)
            assert self.world.digest() == digest
            for _, view in self.views:
                with pytest.raises(StaleViewError):
                    _ = view.x
            self.views = []

    def matching(self, kinds, without=()):
        items = self.entities.items()
        return [e for e, held in items if set(kinds) <= set(held) and not set(without) & set(held)]

    def check_columns(self):
        world, issued = self.world, np.arange(-1, self.next_id + 2)
        assert len(world) == len(self.entities)
        assert issued[world.rows_of(issued) >= 0].tolist() == list(world) == list(self.entities)
        for kinds, without in QUERIES:
            rows = world.rows(*kinds, without=without)
            assert world.entities(rows).tolist() == self.matching(kinds, without)
            mask = world.mask(*kinds, without=without)
            assert np.flatnonzero(mask).tolist() == rows.tolist()
            assert len(mask) == len(world.column(Point.x))
        for kind in KINDS:
            assert issued[world.has(issued, kind)].tolist() == self.matching([kind])
        for field in (Point.x, Point.y, Mover.speed, Label.text, Label.mood):
            having = self.matching([field.owner])
            expected = [getattr(self.entities[e][field.owner], field.name) for e in having]
            assert world.column(field)[world.rows_of(having)].tolist() == expected
        for (kind, gained), log in self.changes.items():
            assert (world.added if gained else world.removed)(kind) == [e for _, e in log]
        children = {entity: [] for entity in self.entities}
        for child in self.matching([ChildOf]):
            children[self.entities[child][ChildOf].parent].append(child)
        assert {entity: world.children(entity) for entity in world} == children
        for entity, view in self.views:
            if repr(view) != "<stale Point>":
                assert view == self.entities[entity][Point]

    def check_objects(self):
        for kinds, without in QUERIES:
            matching = self.matching(kinds, without)
            expected = [(e, *[self.entities[e][kind] for kind in kinds]) for e in matching]
            assert list(self.world.query(*kinds, without=without)) == expected
        for entity, held in self.entities.items():
            assert {each.__class__: each for each in self.world.components(entity)} == held


CHANGES = [
    *["spawn", "spawn_many", "add", "add_many", "add_to_the_despawned"],
    *["remove", "remove_many", "despawn", "despawn_many", "spawn_child", "adopt"],
]
# Reading objects enters entities in esper, so it is a step, and most steps go without it.
STEPS = [
    *CHANGES,
    *["spawn_many", "system", "system", "system", "esper_block", "esper_block"],
    *["write", "keep_view", "snapshot", "restore", "check_objects"],
]


@mock.patch.object(table, "_HOLES_AN_ARRAY", 0)
@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(STEPS), min_size=15, max_size=40), st.randoms(use_true_random=True))
def test_any_sequence_of_changes_agrees_with_a_dict_model(steps, random):
    # Half of the worlds take the short cuts that watching rules out.
    model = Model(random, random.choice([[], WATCHED]))
    for step in steps:
        before = model.holders()
        getattr(model, step)()
        if step not in ("system", "restore"):
            model.settle(before)
        model.check_columns()
    model.check_objects()
