import copy
import sys

import networkx as nx
import numpy as np
import pytest

from ecs_game import MissingError, World, compiled, component
from ecs_game.networks import Network
from ecs_game.testing import assert_deterministic


class Follows(Network):
    pass


@component
class Member:
    reach: float = 0.0


def populated(count, directed=False):
    world = World()
    world[Network] = network = Network(directed)
    return world, network, world.spawn_many(count, Member()).tolist()


def assert_alike(network, graph):
    assert network.entities().tolist() == sorted(graph)
    for node in graph:
        assert network.neighbours(node) == list(graph.adj[node])
        assert network.incoming(node) == list((graph.pred if network.directed else graph.adj)[node])
        assert network.degree(node) == len(graph.adj[node])
    made = network.to_networkx()
    assert type(made) is type(graph) and nx.utils.graphs_equal(made, graph)
    assert len(network.links()[0]) == graph.number_of_edges()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("seed", "mode"), [(0, "never"), (1, "never"), (2, "always")])
def test_it_agrees_with_networkx_through_links_unlinks_despawns_and_restores(
    seed, mode, directed, monkeypatch
):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    rng, (world, _, _) = np.random.default_rng(seed), populated(60, directed)
    graph = nx.DiGraph() if directed else nx.Graph()
    kept, most = [(world.snapshot(), graph.copy())], 0
    for step in range(1200):
        network, everyone, draw = world[Network], list(world), rng.random()
        (a, b), weight = rng.choice(everyone, 2).tolist(), float(step)
        a = everyone[0] if step % 2 and draw < 0.91 else a  # A hub's list is kept otherwise.
        most = max(most, network.degree(a))
        assert network.linked(a, b) == graph.has_edge(a, b) and (a in network) == (a in graph)
        if draw < 0.55:
            network.link(a, b, weight)
            graph.add_edge(a, b, weight=weight)
            assert network.weight(a, b) == weight
        elif draw < 0.85:
            b = rng.choice([b, *network.neighbours(a)]).item()
            network.unlink(a, b)
            graph.remove_edges_from([(a, b)])
        elif draw < 0.9:
            ones, others = [a] * 8 + everyone[-4:], rng.choice(everyone, 12).tolist()
            network.link_many(ones, others, range(12))
            graph.add_weighted_edges_from(zip(ones, others, range(12), strict=True))
        elif draw < 0.98:
            world.despawn([a, b] if step % 2 else a)
            graph.remove_nodes_from([a, b] if step % 2 else [a])
            world.spawn_many(2)
        elif draw < 0.993:
            kept.append((world.snapshot(), copy.deepcopy(graph)))
        else:
            snapshot, then = kept[rng.integers(len(kept))]
            world.restore(snapshot)
            graph = copy.deepcopy(then)
        if step % 20 == 0:
            assert_alike(world[Network], graph)
    assert most > 20


@pytest.mark.parametrize(
    "graph",
    [
        nx.karate_club_graph(),
        nx.grid_2d_graph(3, 4),
        nx.gnp_random_graph(20, 0.2, seed=1, directed=True),
        nx.Graph([("b", "b"), ("b", "a")]),
        nx.empty_graph(3),
        nx.empty_graph(0),
    ],
)
@pytest.mark.parametrize("as_mapping", [False, True])
def test_a_graph_comes_in_with_its_order_weights_and_lone_nodes(graph, as_mapping):
    ids = World().spawn_many(len(graph))[::-1]
    id_of = dict(zip(graph, ids.tolist(), strict=True))
    network = Follows.from_networkx(graph, id_of if as_mapping else ids)
    assert type(network) is Follows and network.directed == graph.is_directed()
    assert network.entities().tolist() == sorted(ids)
    for node in graph:
        assert network.neighbours(id_of[node]) == [id_of[other] for other in graph.adj[node]]
    back = network.to_networkx()
    assert back.number_of_edges() == graph.number_of_edges()
    for a, b, weight in graph.edges(data="weight", default=1.0):
        assert back.edges[id_of[a], id_of[b]]["weight"] == weight
        assert id_of[a] in network.incoming(id_of[b])


@pytest.mark.parametrize(
    ("graph", "entities", "error", "message"),
    [
        (nx.path_graph(3), [1, 2], ValueError, "3 nodes, but 2 entities"),
        (nx.path_graph(3), range(3), ValueError, "0 is not an entity's id"),
        (nx.path_graph(3), [1, 2, 2], ValueError, "entity 2 is given for two nodes"),
        (nx.path_graph("ab"), {"a": 1}, ValueError, "no entity is given for the node 'b'"),
        (nx.MultiGraph([(0, 1)]), [1, 2], TypeError, r"merge them with nx.Graph\(graph\)"),
        (nx.Graph([(0, 1, {"weight": "far"})]), [1, 2], TypeError, "a number, not 'far'"),
    ],
)
def test_a_graph_that_cannot_come_in_says_why(graph, entities, error, message):
    with pytest.raises(error, match=message):
        Network.from_networkx(graph, entities)


def test_a_mistake_is_named_and_changes_nothing():
    world, network, (a, b, gone) = populated(3)
    network.link(b, gone)
    world.despawn(gone)
    before = world.digest()
    for act, error, message in [
        (lambda: network.link(a, gone), MissingError, "entity 3 is not in the world"),
        (lambda: network.link(gone, b), MissingError, "entity 3 is not in the world"),
        (lambda: network.link_many([a, b], [b, gone]), MissingError, "entity 3 is not in"),
        (lambda: network.link(a, 99), MissingError, "no entity has had that id"),
        (lambda: network.link(a, 0), ValueError, "0 is not an entity's id"),
        (lambda: network.link(a, b, "far"), ValueError, "far"),
        (lambda: network.link_many([a, b], [a, b, a]), ValueError, "equally long, not 2, 3, 1"),
        (lambda: network.weight(a, b), MissingError, "entity 1 has no link to entity 2"),
        (lambda: Network(nx.path_graph(2)), TypeError, "use Network.from_networkx"),
    ]:
        with pytest.raises(error, match=message):
            act()
    assert world.digest() == before
    assert (network.neighbours(gone), network.degree(gone), network.linked(b, gone)) == (
        [],
        0,
        False,
    )


def test_a_subclass_is_another_relation(recwarn):
    world, friends, (a, b, c) = populated(3)
    world[Follows] = follows = Follows(directed=True)
    friends.link(a, b)
    follows.link_many(a, [b, c])
    assert (friends.neighbours(b), follows.neighbours(b), follows.incoming(b)) == ([a], [], [a])
    world.despawn(b)
    assert (friends.neighbours(a), follows.neighbours(a)) == ([], [c])
    assert not recwarn


@compiled
def gossip(world):
    network = world[Network]
    for entity, member in world.query(Member, shuffle=True):
        friends = network.neighbours(entity)
        for friend in friends:
            member.reach += network.weight(entity, friend) * network.degree(friend)
        if len(friends) > 3:
            network.unlink(entity, friends[world.rng.integers(len(friends))])
        for other in network.incoming(entity):
            if friends and not network.linked(other, friends[0]):
                network.link(other, friends[0], world.rng.random())
        if entity in network and world.rng.random() < 0.1:
            network.link(world.spawn(Member()), entity)
        elif world.rng.random() < 0.1:
            world.despawn(entity)


def plugin(world):
    world.add_system(gossip)


def village(directed=False):
    world, network, ids = populated(30, directed)
    world.use(sys.modules[__name__])
    network.link_many(ids, np.roll(ids, 1))
    return world


@pytest.mark.parametrize("directed", [False, True])
def test_machine_code_does_with_it_what_python_does(directed, monkeypatch):
    digests = []
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        (world := village(directed)).tick(12)
        digests.append(world.digest())
    assert digests[0] == digests[1]
    assert len(world[Network].links()[0]) > 10 and set(world[Network].entities()) == set(world)


@compiled
def befriend_the_second(world):
    world[Network].link(1, 2)


@pytest.mark.parametrize("mode", ["never", "always"])
def test_a_systems_link_to_one_that_is_gone_names_it(mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    world, _, _ = populated(2)
    world.add_system(befriend_the_second)
    world.tick()
    world.despawn(2)
    with pytest.raises(MissingError, match="entity 2 is not in the world"):
        world.tick()


def test_it_goes_through_forks_saves_and_verify(tmp_path):
    world = village()
    world[Follows] = Follows.from_networkx(nx.DiGraph([(0, 1), (1, 2)]), [1, 2, 3])
    world.tick(3)
    world.save(tmp_path / "village.save")
    twins = [world.fork(), World.load(tmp_path / "village.save", sys.modules[__name__])]
    for each in world, *twins:
        each.tick(8)
    assert [each.digest() for each in twins] == [world.digest()] * 2
    assert_deterministic(village, ticks=10)
