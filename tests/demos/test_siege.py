from ecs_game import load_scene
from ecs_game.components import Damaged, Dead, Neutral, Outcome
from ecs_game.systems.factions import members


def test_the_siege_shows_a_double_agent_level_gaps_and_a_breach_and_then_ends():
    world = load_scene("siege")
    red, blue, gold = (set(members(world, name)) for name in ("red", "blue", "gold"))
    [champion] = red & blue
    blows = world.record(Damaged)
    world.run_until(lambda world: Outcome in world, 90 * 60)
    raiders = (red | blue) - {champion}
    assert {b.amount for b in blows if b.source in raiders and b.target in gold} == {20, 6}
    assert {b.amount for b in blows if b.source in raiders and b.target in raiders} == {40, 12}
    assert not any(b.source == champion and b.target in raiders for b in blows)
    assert len(world.rows(Neutral, Dead)) > 20
