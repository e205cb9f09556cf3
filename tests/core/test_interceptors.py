import itertools
import random
from dataclasses import dataclass

import pytest

from ecs_game import InputError, NonNegative, ScheduleError, World, component
from ecs_game.core import tooling
from ecs_game.saves.setups import ChangedPluginWarning
from ecs_game.testing import assert_deterministic
from tests.core.kinds import Bag, Flag, Label, Note, Ping, Point, in_a_system


@component
class Sale:
    price: NonNegative = 10.0
    refusal: str = ""


@dataclass
class Wish:
    words: str = ""
    refusal: str | None = None


def halve(world, sale):
    sale.price /= 2


def tax(world, sale):
    sale.price += 1


def veto(world, sale):
    sale.refusal = "closed"


def haggle(world, sale):
    sale.price *= world.rng.random()


def sell(world):
    world.spawn(Point(world.propose(Sale()).price, world.rng.random()))


def shop(world):
    world.add_system(sell)


def bargains(world):
    world.intercept(Sale, haggle)


def test_without_interceptors_a_proposal_stands():
    world, sale = World(), Sale()
    assert world.propose(sale) is world.preview(sale) is sale
    assert sale == Sale()


def test_interceptors_run_by_constraint_then_plugin_name_whatever_the_order_of_use():
    def saying(letter, **order):
        def say(world, wish):
            wish.words += letter

        def plugin(world):
            world.intercept(Wish, say, **order)

        plugin.__name__ = letter
        return plugin

    for plugins in itertools.permutations([saying("a", after="c.say"), saying("b"), saying("c")]):
        assert World(*plugins).propose(Wish()).words == "bca"


def test_a_refusal_ends_the_chain():
    world = World()
    for each in halve, veto, tax:
        world.intercept(Sale, each)
    assert world.propose(Sale()) == Sale(5, "closed")
    assert world.propose(Sale(refusal="sold")) == Sale(10, "sold")


def test_an_interceptor_draws_from_its_own_stream():
    plain, haggling = World(shop), World(shop, bargains)
    plain.tick(3)
    haggling.tick(3)
    assert plain.column(Point.y).tolist() == haggling.column(Point.y).tolist()
    assert len({10.0, *haggling.column(Point.x).tolist()}) == 4


def test_an_interceptor_takes_no_events_from_the_system_that_proposes():
    world, seen = World(), []
    world.intercept(Sale, lambda world, sale: seen.append(world.read(Ping)))
    world.send(Ping(1))
    read = in_a_system(world, lambda w: (w.propose(Sale()), w.propose(Sale()), w.read(Ping))[2])
    assert [*seen, read] == [[Ping(1)]] * 3


@pytest.mark.parametrize(
    ("event", "change", "message"),
    [
        (Sale(), lambda _, sale: setattr(sale, "price", -1), "Sale.price must be at least 0"),
        (Wish(), lambda _, wish: setattr(wish, "refusal", True), "Wish.refusal must be text"),
        (Sale(), lambda _, sale: "closed", "returned 'closed', which would be ignored"),
        (Sale(), lambda world, sale: world.tick(), "cannot tick inside the interceptor odd"),
    ],
)
def test_a_bad_change_is_refused_and_names_its_interceptor(event, change, message):
    world = World()
    world.intercept(type(event), change, name="odd")
    with pytest.raises((TypeError, ValueError, RuntimeError), match=message) as caught:
        world.propose(event)
    assert caught.value.__notes__ == [f"in the interceptor odd of {type(event).__name__}"]
    world.tick()


def test_what_cannot_be_intercepted_is_refused():
    @dataclass(frozen=True)
    class Decree:
        refusal: str = ""

    world = World()
    for call, message in [
        (lambda: world.intercept(Note, halve), "with the field refusal"),
        (lambda: world.propose(Note()), "with the field refusal"),
        (lambda: world.propose(Sale), "pass an instance"),
        (lambda: world.intercept(Decree, halve), "Decree is frozen"),
        (lambda: world.intercept(Sale, sell), "a function of the world and an event, not sell"),
    ]:
        with pytest.raises(TypeError, match=message):
            call()


@pytest.mark.parametrize(
    ("after", "message"), [(tax, "interceptors form a cycle"), ("tux", "did you mean tax")]
)
def test_an_impossible_order_is_reported_before_the_tick_begins(after, message):
    world = World(shop)
    world.tick()
    world.intercept(Sale, halve, after=after)
    world.intercept(Sale, tax, after=halve)
    with pytest.raises(ScheduleError, match=message):
        world.tick()
    assert not tooling.failure(world)


def test_a_failed_plugin_leaves_no_interceptor():
    def broken(world):
        world.intercept(Sale, veto)
        assert world.propose(Sale()).refusal
        raise OSError

    world = World()
    world.intercept(Sale, halve)
    chain = tooling.setup(world).interceptors_of(Sale)
    with pytest.raises(OSError, match="broken"):
        world.use(broken)
    assert tooling.setup(world).interceptors_of(Sale) is chain
    assert world.propose(Sale()) == Sale(5)


def meddle(world, sale):
    world.get(1, Point).x += 1
    world.column(Point.x)[:] += 2
    world.column(Label.text)[:] = "smudged"
    for _, point, bag in world.query(Point, Bag, shuffle=True):
        point.y += 1
        bag.items.append("receipt")
    for each in world.components(2):
        if isinstance(each, Note):
            each.value += 1
    world[Note].value += 1
    world[Bag] = Bag()
    world.send(Ping(world.spawn(Note())))
    world.add(1, Flag())
    sale.price = world.rng.random() + world.get(1, Point).x + len(world.get(1, Bag).items)
    sale.price += world[Note].value + world.get(2, Note).value + 100 * world.despawning(2)
    world.despawn(2)


@pytest.mark.parametrize("inside", [False, True])
def test_a_preview_tells_what_would_happen_and_leaves_no_trace(inside):
    world = World()
    world.spawn_many(2, Point(), Label(), Bag(), Note())
    world[Note] = note = Note()
    world.intercept(Sale, meddle)
    pings, point, bag = world.record(Ping), world.get(1, Point), world.get(1, Bag)

    def ask(world):
        if inside:
            world.despawn(2)
        before, sale = world.digest(), Sale()
        foreseen = world.preview(sale)
        assert (world.digest(), sale, pings) == (before, Sale(), [])
        assert (point, bag, note) == (Point(), Bag(), Note())
        assert world.propose(sale) == foreseen
        assert int(foreseen.price) == 6 + 100 * inside

    in_a_system(world, ask) if inside else ask(world)
    assert (list(world), pings) == ([1, 3], [Ping(3)])
    assert (point, bag, note) == (Point(3, 1), Bag(["receipt"]), Note(1))


def test_a_world_with_interceptors_goes_on_alike_from_a_save(tmp_path):
    world = World(shop)
    world.intercept(Sale, haggle)
    world.tick(2)
    world.save(tmp_path / "a.save")
    with pytest.raises(InputError, match="interceptors that were added outside any plugin: haggle"):
        World.load(tmp_path / "a.save", shop)
    loaded = World.load(tmp_path / "a.save", shop, bargains)
    world.tick(2)
    loaded.tick(2)
    assert loaded.digest() == world.digest()


def test_loading_warns_of_an_interceptor_that_its_plugin_has_lost(tmp_path):
    def emptied(world):
        pass

    emptied.__name__ = "bargains"
    World(bargains).save(tmp_path / "a.save")
    with pytest.warns(ChangedPluginWarning, match="interceptor 'bargains.haggle'"):
        World.load(tmp_path / "a.save", emptied)


def test_verify_sees_what_an_interceptor_does():
    def careless(world):
        world.intercept(Sale, lambda world, sale: setattr(sale, "price", random.random()))

    assert_deterministic(lambda: World(shop, bargains), ticks=3)
    with pytest.raises(AssertionError, match=r"shop\.sell"):
        assert_deterministic(lambda: World(shop, careless), ticks=3)
