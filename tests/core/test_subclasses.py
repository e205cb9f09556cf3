"""A subclass of World, written against the first release, works with today's plugins."""

import pytest

from ecs_game import Phase, World
from tests.core.kinds import Flag, Point


class Noting:
    def add_system(self, fn, phase=Phase.UPDATE, before=(), after=(), name=None):
        self.__dict__.setdefault("noted", []).append(fn.__name__)
        super().add_system(fn, phase, before, after, name)


class Mixed(Noting, World):
    pass


class Old(World):
    def add_system(self, fn, phase=Phase.UPDATE, before=(), after=(), name=None):
        self.__dict__.setdefault("noted", []).append(fn.__name__)
        World.add_system(self, fn, phase, before, after, name)

    def add(self, entity, *components):
        self.given = components
        super().add(entity, *components)

    def query(self, *kinds, without=()):
        yield from super().query(*kinds, without=without)

    def rows(self, *kinds, without=()):
        return super().rows(*kinds, without=without)


class Older(Old):
    def add_system(self, fn, phase=Phase.UPDATE, before=(), after=(), name=None):
        super().add_system(fn, phase, before, after, name)


def sweep_up(world):
    pass


@pytest.mark.parametrize("kind", [Old, Older, Mixed])
def test_add_system_hears_of_every_system_and_their_order_is_the_usual_one(kind):
    worlds = [each("tactics", "terrain", "crowding", "timers") for each in (kind, World)]
    for world in worlds:
        world.add_system(sweep_up, Phase.MOVE, name="a_last", last=True)
        world.add_system(sweep_up, Phase.MOVE, name="b")
    orders = [[each.name for each in world.systems] for world in (*worlds, worlds[0].fork())]
    assert orders[0] == orders[1] == orders[2]
    assert "clear_dead" in worlds[0].noted and len(worlds[0].noted) == len(orders[0])


def test_later_keywords_keep_their_meaning():
    world = Old()
    plain, flagged = world.spawn(Point()), world.spawn(Point())
    world.add(plain, Point())
    assert world.given == (Point(),)
    world.add(flagged, Flag(), seconds=1)
    assert [entity for entity, _ in world.query(Point, having=[Flag], shuffle=True)] == [flagged]
    assert world.entities(world.rows(Point, having=[Flag])).tolist() == [flagged]
    world.tick(60)
    assert not world.has(flagged, Flag)


def test_an_override_that_takes_any_keyword_is_given_them():
    class Open(World):
        def add_system(self, *given, **named):
            self.named = named

    world = Open()
    world.add_system(sweep_up, last=True)
    assert world.named == {"last": True}
