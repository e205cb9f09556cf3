"""Orders, and the other ways in which a plugin steers `tactics`."""

import pytest

from ecs_game import Phase, World, load_scene
from ecs_game.components import (
    Activity,
    Attack,
    Bounds,
    Damage,
    Died,
    Engage,
    FactionMember,
    Fighter,
    GoTo,
    Heal,
    Healer,
    Health,
    Hold,
    Neutral,
    OpenEnded,
    Outcome,
    Position,
    Refused,
    Spared,
    Stunned,
    Velocity,
    Weapon,
)


@pytest.fixture
def field():
    return World("tactics", "motion", "combat", "healing", hz=10)


def fighter(world, faction, x, *more, speed=3):
    return world.spawn(Fighter(speed), FactionMember(faction), Position(x, 0), *more)


def struck_by(attacks, entity):
    return [attack.target for attack in attacks if attack.source == entity]


def obeyed(world, entity, order):
    return world.run_until(lambda world: not world.has(entity, order), 300)


@pytest.mark.parametrize("what", [[Neutral()], [FactionMember("blue")], [Neutral(), Spared()]])
def test_engage_passes_nearer_enemies_by_to_destroy_a_building_or_prop(field, what):
    tower = field.spawn(Health(20), Position(30, 0), *what)
    red, blue = (
        fighter(field, "red", 0, Weapon(10), Engage(tower)),
        fighter(field, "blue", 1, speed=0),
    )
    field.spawn(Health(), Neutral(), Position(9, 0))
    attacks, refusals = field.record(Attack), field.record(Refused)
    assert obeyed(field, red, Engage) == 94 + 10 + 2
    assert struck_by(attacks, red) == [tower, tower]
    assert struck_by(refusals, red) == []
    assert (field.get(red, Activity).target, field.get(red, Velocity).x) == (blue, -3)


def test_an_engaged_enemy_is_shot_even_out_of_sight(field):
    blue = fighter(field, "blue", 100)
    sniper, attacks = fighter(field, "red", 0, Weapon(1, 500), Engage(blue)), field.record(Attack)
    field.tick()
    assert attacks == [Attack(sniper, blue)]


@pytest.mark.parametrize("target", ["gone", "never", "itself", "ally", "unplaced", "immortal"])
def test_an_order_that_cannot_be_carried_out_is_dropped_at_once(field, target):
    red, blue = fighter(field, "red", 0), fighter(field, "blue", 1)
    targets = {"gone": field.spawn(), "never": 999, "itself": red}
    targets["ally"] = fighter(field, "red", -9, Health(5))
    targets |= {"unplaced": field.spawn(Health()), "immortal": field.spawn(Position())}
    field.despawn(targets["gone"])
    field.add(red, Engage(targets[target]))
    attacks = field.record(Attack)
    field.tick()
    assert (field.has(red, Engage), struck_by(attacks, red)) == (False, [blue])


@pytest.mark.parametrize("bad", [0, -1, None, 1.5])
def test_an_order_needs_an_id(bad):
    with pytest.raises((TypeError, ValueError), match=r"Engage\.target"):
        Engage(bad)


def test_a_healer_tends_an_engaged_ally_until_it_is_whole(field):
    king, _ = fighter(field, "red", 50, Health(900)), fighter(field, "red", 1, Health(1))
    cleric, heals = fighter(field, "red", 0, Healer(50), Engage(king)), field.record(Heal)
    obeyed(field, cleric, Engage)
    assert heals == [Heal(cleric, king)] * 2


def test_go_to_walks_there_without_fighting_and_stops_on_the_point(field):
    red = fighter(field, "red", 0, Weapon(1), Healer(1), GoTo(3, 4.1))
    fighter(field, "blue", 1, speed=0), fighter(field, "red", -1, Health(5), speed=0)
    field.spawn(Health(), Neutral(), Position(1, 1))
    attacks, heals = field.record(Attack), field.record(Heal)
    assert obeyed(field, red, GoTo) == 17
    assert (struck_by(attacks, red), heals) == ([], [])
    field.tick(3)
    place = field.get(red, Position)
    assert (place.x, place.y) == pytest.approx((3, 4.1))


@pytest.mark.parametrize("edge", ["stop", "wrap"])
def test_a_point_beyond_the_edge_is_reached_at_the_edge(field, edge):
    field[Bounds] = Bounds(3.1, 10, edge)
    assert obeyed(field, fighter(field, "red", 0, GoTo(50, -7)), GoTo) == 11


@pytest.mark.parametrize("size", [2, 12, 40])
def test_a_crowd_that_is_sent_to_one_point_all_arrives(size):
    world = World("tactics", "motion", "crowding", hz=20)
    for number in range(size):
        fighter(world, "red", 10 * number / (size - 1), GoTo(5, 5))
    world.run_until(lambda world: not len(world.rows(GoTo)), 400)
    assert max(abs(place.y - 5) for _, place in world.query(Position)) < 5


def test_hold_strikes_what_comes_in_range_and_never_steps_after_it(field):
    guard, runner = fighter(field, "red", 0, Hold()), fighter(field, "blue", -9, GoTo(9, 0))
    attacks = field.record(Attack)
    field.tick(55)
    assert (attacks, field.get(guard, Position)) == ([Attack(guard, runner)] * 2, Position(0, 0))


def test_several_orders_are_taken_in_turn(field):
    tree = field.spawn(Health(1), Neutral(), Position(9, 0))
    red = fighter(field, "red", 0, Weapon(1), Hold(), Engage(tree), GoTo(-3, 0))
    fighter(field, "blue", 20, speed=0)
    obeyed(field, red, GoTo)
    assert field.get(red, Position).x == pytest.approx(-3)
    obeyed(field, red, Engage)
    field.tick(5)
    assert field.get(red, Position).x == pytest.approx(7.2)


@pytest.mark.parametrize("order", [Hold(), GoTo(9, 9), Engage(1)])
def test_the_stunned_neither_walk_nor_act_and_keep_their_orders(field, order):
    fighter(field, "blue", 1, speed=0), field.spawn(Health(), Neutral(), Position(0, 1))
    red = fighter(field, "red", 0, Velocity(3, 0), Stunned(), order)
    attacks = field.record(Attack)
    field.tick(3)
    assert (struck_by(attacks, red), field.get(red, Position)) == ([], Position(0, 0))
    assert field.has(red, type(order))


def test_the_spared_are_not_struck_or_marched_on_but_are_healed(field):
    red, envoy = fighter(field, "red", 0), fighter(field, "blue", 1, Spared(), Health(5), speed=0)
    field.spawn(Health(), Neutral(), Spared(), Position(0, 1))
    cleric = fighter(field, "blue", 9, Spared(), Healer(1))
    attacks, heals = field.record(Attack), field.record(Heal)
    field.tick(3)
    assert (struck_by(attacks, red), field.get(red, Position)) == ([], Position(0, 0))
    assert (heals, Outcome in field) == ([Heal(cleric, envoy)], False)


@pytest.mark.parametrize("name", ["loot", "treasure"])
def test_every_cleanup_system_that_states_no_order_sees_the_corpse(field, name):
    found = []

    def look(world):
        found.extend(died.entity in world for died in world.read(Died))

    def plugin(world):
        world.add_system(look, Phase.CLEANUP)
        world.add_system(look, Phase.CLEANUP, after="tactics.clear_dead", name=f"{name}.later")

    plugin.__name__ = plugin.__qualname__ = name
    field.use(plugin)
    field.send(Damage(fighter(field, "red", 0), 1000))
    field.tick()
    assert (name in field.plugins, found) == (True, [True, False])


def test_an_open_ended_scene_goes_on_until_the_resource_is_deleted(tmp_path):
    (tmp_path / "lone.toml").write_text(
        'plugins = ["tactics"]\n[resources.OpenEnded]\n'
        '[spawn.guard]\nFighter = {}\nFactionMember = { factions = ["red"] }\n'
    )
    world = load_scene(tmp_path / "lone.toml")
    world.tick(3)
    assert Outcome not in world
    del world[OpenEnded]
    world.tick()
    assert world[Outcome] == Outcome("red", "victory")


def test_a_victory_that_another_plugin_declares_stands(field):
    fighter(field, "red", 0), fighter(field, "blue", 9)
    field[Outcome] = Outcome("blue", "victory")
    field.tick()
    assert field[Outcome] == Outcome("blue", "victory")
