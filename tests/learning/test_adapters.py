import functools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import parallel_api_test, parallel_seed_test

from ecs_game import InputError, World, explain, load_scene
from ecs_game.components import Outcome, Position
from ecs_game.demos import arena
from ecs_game.learning import Agents, Observer, gym_env, history, parallel_env, vector_env
from ecs_game.runs import Replay
from tests.learning.scenes import corridor, glider, relay
from tests.programs import lacking

QUICK = {"hz": 5}


@pytest.mark.filterwarnings("error", "ignore:.*Not able to test alternative render modes")
@pytest.mark.parametrize(
    ("scene", "settings"), [(corridor, {}), (glider, {}), ("arena", {"squad": 1})]
)
def test_gymnasium_accepts_gym_env(scene, settings):
    check_env(gym_env(scene, set=settings, render_mode=None), skip_render_check=True)


@pytest.mark.filterwarnings("ignore:.*Not able to test alternative render modes")
def test_gym_env_renders_its_world():
    env = gym_env("arena", ticks=30, set={"squad": 1})
    env.reset(seed=1)
    try:
        first = env.render()
    except InputError as error:
        lacking(f"OpenGL ({error})")
    env.step(0)
    assert (first.shape, first.dtype) == ((400, 640, 3), np.uint8)
    assert (first != env.render()).any()
    check_env(env)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scene", "settings"), [("arena", QUICK), (glider, {"count": 3}), (relay, {})]
)
def test_pettingzoo_accepts_parallel_env(scene, settings):
    make = functools.partial(parallel_env, scene, ticks=1 + (scene == "arena"), set=settings)
    parallel_api_test(make(), num_cycles=80)
    parallel_seed_test(make, num_cycles=30)


@pytest.mark.parametrize(("scene", "ticks"), [(corridor, 1), (corridor, 2), (glider, 1)])
def test_vector_env_steps_as_gymnasiums_own_does(scene, ticks):
    ours = vector_env(scene, worlds=5, ticks=ticks)
    theirs = SyncVectorEnv([lambda: gym_env(scene, ticks=ticks)] * 5)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    ours.action_space.seed(1)
    ends, some = set(), np.array([True, False, False, True, False])
    for how in {"seed": 3}, {}, {"seed": [9, None, 9, 0, 4]}, {"options": {"reset_mask": some}}:
        assert data_equivalence(ours.reset(**how), theirs.reset(**how), exact=True)
        for _ in range(40):
            actions = ours.action_space.sample()
            step = ours.step(actions)
            assert data_equivalence(step, theirs.step(actions), exact=True)
            ends |= set(zip(step[2], step[3], step[4]["alive"], strict=True))
    assert len(ends) == (4 if scene is corridor else 2)


def test_a_seed_gives_the_world_of_that_seed_and_a_step_its_ticks():
    env, world = gym_env(corridor, ticks=2), load_scene(corridor, seed=5)
    start = world.get(1, Position).x
    assert env.reset(seed=5)[0][0] == np.float32(start)
    for _ in range(2):
        seen, reward, *_ = env.step(1)
    world[Agents].actions[0], places = 1, []
    for _ in range(4):
        world.tick()
        places.append(world.get(1, Position).x)
    assert (seen[0], int(seen[1]), reward) == (np.float32(places[3]), 4, places[2] + places[3])


def test_a_worlds_slots_end_together_and_the_dead_see_zeros():
    env = vector_env(relay, worlds=2)
    seen, infos = env.reset(seed=0)
    assert seen.ravel().tolist() == infos["alive"].tolist() == [1, 1, 0] * 2
    steps = [env.step(np.zeros(6, int)) for _ in range(6)]
    assert steps[1][0].ravel().tolist() == steps[1][4]["alive"].tolist() == [1, 0, 0] * 2
    assert [step[3].sum() for step in steps] == [0, 0, 0, 0, 6, 0]
    assert not any(step[2].any() for step in steps)


def test_an_agent_may_come_late_but_never_comes_back():
    env = parallel_env(relay)
    env.reset(seed=0)
    lists = [env.agents]
    while env.agents:
        *_, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
        lists.append(env.agents)
    assert [[int(name[-1]) for name in each] for each in lists] == [
        *([0, 1], [0, 1], [0], [0, 2], [0, 2], [])
    ]
    assert all(truncated.values())
    assert not any(terminated.values())


@pytest.mark.parametrize(
    ("scene", "action"),
    [
        *((corridor, each) for each in (-1, 3, 0.5, "up", None, [1, 1], 2**70)),
        *((glider, each) for each in ([0, 1.01], [np.nan, 0], [0], 0, ["a", "b"])),
    ],
)
def test_an_action_outside_its_space_is_refused_and_changes_nothing(scene, action):
    one, named, many = gym_env(scene), parallel_env(scene), vector_env(scene, worlds=2)
    for env, world, given in (
        (one, one.world, action),
        (named, named.world, {"agent_0": action}),
        (many, many.worlds[0], [action, action]),
    ):
        env.reset(seed=1)
        before = world.digest()
        with pytest.raises(ValueError, match="action"):
            env.step(given)
        assert world.digest() == before


def step_after_reset(env, actions):
    env.reset()
    env.step(actions)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gym_env("skirmish"), InputError, r"world\[Agents\] = Agents"),
        (lambda: gym_env("arena"), InputError, "has 5; use parallel_env"),
        (lambda: gym_env(corridor, ticks=0), InputError, "ticks must be"),
        (lambda: gym_env(corridor, render_mode="human"), InputError, "save_episode"),
        (lambda: vector_env(corridor, worlds=10**12), InputError, "too many worlds"),
        (lambda: gym_env(corridor).step(0), RuntimeError, "reset"),
        (lambda: vector_env(corridor, worlds=1).step([0]), RuntimeError, "reset"),
        (lambda: vector_env(corridor, worlds=2).reset(seed=[1]), InputError, "each of 2"),
        (lambda: step_after_reset(parallel_env(relay), {"agent_0": 0}), ValueError, "agent_1"),
        (lambda: step_after_reset(parallel_env(relay), {"bob": 0}), ValueError, "no agent 'bob'"),
        (lambda: Agents(2, (4,)), ValueError, "one of choices"),
        (lambda: Agents(2, (4,), 3, (2,)), ValueError, "one of choices"),
        (lambda: Agents(0, (4,), 3), ValueError, "count"),
        (lambda: Agents(2, (4, 0), 3), ValueError, "observation_shape"),
        (lambda: Agents(10**6, (10**6,), 3), ValueError, "at most"),
        (lambda: Observer(3), TypeError, "function"),
    ],
)
def test_a_mistake_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_spaces_cannot_change_with_the_seed():
    env = parallel_env(lambda world: glider(world, count=1 + world.seed))
    with pytest.raises(InputError, match=r"spaces cannot change.*seed 4"):
        env.reset(seed=4)


def test_a_restored_world_is_still_the_one_that_is_stepped():
    env = gym_env(corridor)
    env.reset(seed=2)
    start, first = env.world.snapshot(), env.step(2)
    env.step(0)
    env.world.restore(start)
    assert data_equivalence(env.step(2), first, exact=True)


def test_after_an_error_the_broken_world_starts_again_and_the_others_go_on():
    def trip(world):
        assert (world.seed, world.ticks) != (11, 1)

    env = vector_env(glider, lambda world: world.add_system(trip), worlds=3)
    env.reset(seed=10)
    env.step(actions := np.zeros((3, 2)))
    with pytest.raises(AssertionError, match="world 1, with seed 11"):
        env.step(actions)
    env.step(actions)
    assert [world.ticks for world in env.worlds] == [3, 0, 3]


PROGRAM = """
import pickle, sys
for env in pickle.load(sys.stdin.buffer):
    seen = env.reset(seed=3)[0]
    print(seen["agent_0"] if isinstance(seen, dict) else seen[0] if seen.ndim == 3 else seen)
"""


def test_the_adapters_can_be_sent_to_a_process_in_another_folder(tmp_path, monkeypatch):
    (tmp_path / "pit.py").write_text("from ecs_game.demos.arena import plugin, scene\n")
    here, settings = str(tmp_path.cwd()), {"squad": 1}
    monkeypatch.chdir(tmp_path)
    envs = [
        gym_env("pit.py", set=settings),
        parallel_env(arena, set=settings),
        vector_env("arena", "crowding", worlds=2, set=settings),
    ]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=pickle.dumps(envs), capture_output=True, cwd=here
    )
    assert done.stdout.decode().split() == 3 * str(envs[0].reset(seed=3)[0]).split(), done.stderr


def test_a_scene_needs_no_extra_and_an_adapter_says_how_to_get_it():
    program = (
        "import sys; sys.modules['gymnasium'] = sys.modules['pettingzoo'] = None\n"
        "from ecs_game import learning, load_scene\n"
        "load_scene('arena').tick(); print('ticked'); learning.gym_env('arena')"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "ticked\n"
    assert "this needs the learning extra" in done.stderr


def test_an_episode_among_many_replays_to_the_same_end(tmp_path):
    env = vector_env("arena", worlds=2, ticks=3, set=QUICK | {"squad": 2})
    env.reset(seed=1)
    env.action_space.seed(1)
    ends = 0
    while ends < 2:
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        ends += terminated[-1] or truncated[-1]
    env.save_episode(tmp_path / "second.save", world=1)
    replay = Replay(tmp_path / "second.save")
    assert replay.world.ticks == 0
    while not replay.over:
        replay.step()
    assert replay.finished
    assert replay.world.digest() == env.worlds[1].digest()
    assert World.load(tmp_path / "second.save")[Outcome] == env.worlds[1][Outcome]


def test_an_episode_that_cannot_be_played_again_is_not_saved(tmp_path, monkeypatch):
    env = gym_env(corridor)
    env.reset(seed=1)
    env.world.get(1, Position).x += 0.5
    with pytest.raises(RuntimeError, match="changed between steps"):
        env.save_episode(tmp_path / "a.save")
    monkeypatch.setattr(history, "MOST_BYTES", 300)
    env.reset(seed=1)
    for _ in range(3):
        env.step(1)
    with pytest.raises(RuntimeError, match="3 steps, since only the last 2"):
        env.save_episode(tmp_path / "a.save")
    assert not list(tmp_path.iterdir())


def test_the_arenas_rules_and_observer_need_no_python():
    world = load_scene("arena")
    world.add_system(arena.observe)
    assert not explain(world)


def test_a_learner_in_the_arena_sees_and_shoots_its_nearest_foe():
    env = gym_env("arena", set={"squad": 1, "hz": 10})
    env.reset(seed=0)
    for entity, x in (1, 10.0), (2, 13.5):
        env.world.add(entity, Position(x, 10))
    seen, reward, *_ = env.step(0)
    assert seen[1].tolist() == [0.5, 0, 0.5, 0.875]
    assert not seen[2:].any()
    assert reward == 0.125 * (0.5 - 0.25)
    env.step(arena.FOES + 2)
    assert env.world.get(1, Position).x == 9.5


def test_a_scene_file_can_have_agents_and_a_setting_cannot_part_them_from_their_arrays(tmp_path):
    scene = tmp_path / "pair.toml"
    scene.write_text("[resources.Agents]\ncount = 2\nobservation_shape = [3]\nchoices = 4\n")
    env = vector_env(scene, worlds=2, set={"resources.Agents.count": 3})
    assert env.reset(seed=0)[0].shape == (6, 3)
    with pytest.raises(InputError, match=r"Agents\.count cannot change"):
        gym_env(corridor, set={"Agents.count": 2})
