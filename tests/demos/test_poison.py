import pytest

from ecs_game import World
from ecs_game.components import Attack, Damaged, Died, Health, Neutral, Position, Timer, Weapon
from ecs_game.demos import poison
from ecs_game.demos.poison import Poisoned
from ecs_game.drawing import Shapes, paint
from ecs_game.testing import assert_deterministic


@pytest.fixture
def orc(world):
    world.use(poison)
    return world.spawn(Health(100), Position(1, 0))


def strike(world, target, reach=20):
    world.send(Attack(world.spawn(Health(), Position(), Weapon(1, reach)), target))


def health(world, entity):
    return world.get(entity, Health).current


def test_an_arrow_gives_five_doses_a_second_apart_and_then_wears_off(world, orc):
    strike(world, orc)
    world.tick(60)
    assert health(world, orc) == 99
    world.tick()
    assert health(world, orc) == 91
    world.tick(600)
    assert health(world, orc) == 59
    assert not world.has(orc, Poisoned)
    assert len(world.rows(Timer)) == 0


def test_a_sword_carries_no_poison(world, orc):
    strike(world, orc, reach=2)
    world.tick(120)
    assert health(world, orc) == 99


def test_a_prop_cannot_be_poisoned(world, orc):
    world.add(orc, Neutral())
    strike(world, orc)
    world.tick(120)
    assert health(world, orc) == 99


def test_more_arrows_renew_the_poison_but_do_not_double_it(world, orc):
    hits = world.record(Damaged)
    strike(world, orc)
    strike(world, orc)
    world.tick(130)
    strike(world, orc)
    world.tick(600)
    assert sum(hit.source is None for hit in hits) == 2 + 5


def test_poison_kills(world, orc):
    world.get(orc, Health).current = 9
    deaths = world.record(Died)
    strike(world, orc)
    world.tick(61)
    assert deaths == [Died(orc)]


@pytest.mark.parametrize("end", [lambda w, e: w.remove(e, Poisoned), lambda w, e: w.despawn(e)])
def test_the_timer_goes_with_a_cure_or_with_its_victim(world, orc, end):
    strike(world, orc)
    world.tick()
    end(world, orc)
    hits = world.record(Damaged)
    world.tick(61)
    assert (hits, len(world.rows(Timer))) == ([], 0)


def test_it_repeats_exactly_across_rewinds_and_saves():
    def volley():
        world = World(poison)
        for orc in world.spawn_many(3, Health(100), Position(1, 0)):
            strike(world, orc)
        return world

    assert_deterministic(volley, ticks=70)


def test_a_victim_is_ringed(world, orc):
    strike(world, orc)
    before = len(paint(world).drawn(Shapes))
    world.tick()
    assert len(paint(world).drawn(Shapes)) == before + 1


def test_it_joins_any_battle_and_its_strength_is_a_setting(scene):
    world = scene("siege", "poison", set={"resources.Venom.damage": 3.5})
    hits = world.record(Damaged)
    world.run_until(lambda _: any(hit.source is None for hit in hits[-50:]), 3000)
    assert {hit.amount for hit in hits if hit.source is None} == {3.5}
