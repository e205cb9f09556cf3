from tests.commands import ecs_game


def entries(output, heading):
    [section] = [part for part in output.split("\n\n") if part.startswith(heading)]
    return dict(line.split(maxsplit=1) for line in section.splitlines()[1:])


def test_each_scene_and_plugin_has_a_line():
    output = ecs_game("list").stdout
    assert {"battle", "siege", "flocking"} <= entries(output, "Scenes").keys()
    assert {"combat", "timers", "poison", "flocking"} <= entries(output, "Plugins").keys()
    assert entries(output, "Plugins")["poison"] == "Poisoned arrows, which go on hurting"


def test_games_are_listed_apart():
    output = ecs_game("list").stdout
    assert {"tictactoe", "duel"} <= entries(output, "Games").keys() - entries(
        output, "Scenes"
    ).keys()


def test_a_scene_whose_plugin_raises_in_its_set_up_is_marked(install):
    install("moths", "lamp", {"lamp.py": "def plugin(world): 1 / 0\ndef scene(world): ..."})
    scenes = entries(ecs_game("list").stdout, "Scenes")
    assert scenes["moths"] == "broken: ZeroDivisionError: division by zero"


def test_installed_and_broken_ones_are_marked_and_their_text_is_plain(install):
    files = {
        "nest/__init__.py": "import no_such_library",
        "nest/loud.toml": 'title = "[bold]Loud\\u001b[2J"',
        "nest/torn.toml": "title =",
    }
    install("wasps", "nest", files)
    result = ecs_game("list")
    scenes, plugins = entries(result.stdout, "Scenes"), entries(result.stdout, "Plugins")
    assert result.exit_code == 0
    assert scenes["loud"] == r"[bold]Loud\x1b[2J (installed)"
    assert scenes["torn"].startswith("broken: torn.toml: line 1")
    assert plugins["wasps"].startswith("broken: plugin wasps cannot be imported: ModuleNotFound")
