import itertools
import tracemalloc

import numpy as np
import pytest

import ecs_game
from ecs_game import InputError
from ecs_game.sweep import Sweep
from ecs_game.sweep.planning import sources
from tests.commands import ecs_game_process
from tests.sweep.helpers import plugin_with_sibling, records_of, unused_module_name, write


class StopError(Exception):
    pass


def stop_after(count):
    def progress(results):
        if results.done >= count:
            raise StopError

    return progress


def refused(sweep, out, cause):
    before = out.read_bytes()
    with pytest.raises(InputError, match=cause):
        sweep.run(out, processes=0)
    assert out.read_bytes() == before


def test_each_row_is_in_the_file_as_soon_as_it_has_finished(dice, out):
    seen = []
    Sweep(dice, seeds=3).run(out, processes=0, progress=lambda _: seen.append(len(records_of(out))))
    assert seen == [0, 1, 2, 3]


def test_a_file_cut_at_any_byte_is_finished_with_only_the_missing_runs(dice, out):
    sweep = Sweep(dice, seeds=2, vary={"red": ["r\u00f6d, \u8d64"]}, set={"odds": 1})
    table = sweep.run(out, processes=0).table()
    whole = out.read_bytes()
    for length in range(len(whole) + 1):
        out.write_bytes(whole[:length])
        results = sweep.run(out, processes=0)
        assert out.read_bytes() == whole
        assert results.resumed == max(0, whole[:length].count(b"\n") - 1)
        assert results.table() == table


def test_deleted_rows_and_more_seeds_are_all_that_is_run(dice, out):
    Sweep(dice, seeds=4).run(out, processes=0)
    lines = out.read_text().splitlines()
    # As a Windows editor would save it.
    out.write_text("\r\n".join([*lines[:2], *lines[3:], "", ""]), "utf-8-sig", newline="")
    results = Sweep(dice, seeds=6).run(out, processes=0)
    assert [row.seed for row in results.rows()] == [0, 2, 3, 1, 4, 5]
    assert (results.resumed, results.tallies[0].runs) == (3, 6)


def test_a_million_million_seeds_take_no_memory(dice, out):
    tracemalloc.start()
    try:
        with pytest.raises(StopError):
            Sweep(dice, seeds=10**12).run(out, processes=0, progress=stop_after(3))
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vary": {"odds": [0, 0.5]}}, "other settings"),
        ({"vary": {"note": [0, 1]}}, "other columns"),
        ({"set": {"red": "pink"}}, "other settings"),
        ({"ticks": 1}, "other settings"),
        ({"seeds": 1}, "the seed 1"),
    ],
)
def test_the_file_of_other_settings_is_refused(dice, out, change, cause):
    arguments = {"seeds": 2, "vary": {"odds": [0, 1]}}
    Sweep(dice, **arguments).run(out, processes=0)
    refused(Sweep(dice, **arguments | change), out, f"different sweep: .*{cause}")


@pytest.mark.parametrize("changed", ["scene", "plugin", "sibling"])
def test_a_changed_file_makes_it_a_different_sweep(tmp_path, out, changed):
    sibling = unused_module_name()
    scene = write(tmp_path / "empty.toml", "tick_limit = 1\n")
    plugin = plugin_with_sibling(tmp_path, sibling, 1)
    Sweep(scene, plugin, seeds=1).run(out, processes=0)
    write(tmp_path / "unrelated.py", "")
    assert Sweep(scene, plugin, seeds=1).run(out, processes=0).resumed == 1
    path = {"scene": scene, "plugin": plugin, "sibling": tmp_path / f"{sibling}.py"}[changed]
    write(path, path.read_text() + "hz = 30\n")
    refused(Sweep(scene, plugin, seeds=1), out, "another scene, plugin file or engine")


def test_another_version_or_an_edited_rule_makes_it_a_different_sweep(monkeypatch):
    ids, read = [Sweep("skirmish", seeds=1).id], sources._read
    monkeypatch.setattr(ecs_game, "__version__", "99.0")
    ids.append(Sweep("skirmish", seeds=1).id)
    monkeypatch.setattr(sources, "_read", lambda p: read(p) + b"#" * (p.name == "combat.py"))
    ids.append(Sweep("skirmish", seeds=1).id)
    assert len(set(ids)) == 3


def test_closures_are_never_taken_for_the_same_plugin(dice):
    first, second = (Sweep(dice, lambda world, n=n: n, seeds=1).id for n in (1, 2))
    assert first != second


@pytest.mark.parametrize("content", [b"my notes\n", b"my notes", b"\xff\x00\n", b"\n", b"a\rb\n"])
def test_a_file_that_is_no_sweeps_is_left_alone(dice, out, content):
    out.write_bytes(content)
    refused(Sweep(dice, seeds=1), out, "is not the output of")


def test_another_sweeps_only_row_is_not_taken_for_a_torn_one(dice, out):
    Sweep(dice, seeds=1, ticks=1).run(out, processes=0)
    out.write_bytes(out.read_bytes().rstrip())
    refused(Sweep(dice, seeds=1), out, "different sweep")


def test_a_damaged_or_repeated_line_is_named(dice, out):
    sweep = Sweep(dice, seeds=2)
    sweep.run(out, processes=0)
    header, first, second = out.read_text().splitlines(keepends=True)
    out.write_text(header + first[:20] + "\n" + second + "torn")
    refused(sweep, out, "line 2 is damaged")
    out.write_text(header + first + second + first)
    refused(sweep, out, "line 4 repeats")


def test_a_second_command_cannot_write_the_same_file(dice, out):
    second, calls = [], itertools.count()

    def start_another(results):
        if next(calls) == 1:
            second.append(ecs_game_process("sweep", dice, "--seeds", 3, "--out", out))

    Sweep(dice, seeds=3).run(out, processes=0, progress=start_another)
    assert second[0].returncode == 2 and "another sweep is writing" in second[0].stderr
    assert [each["seed"] for each in records_of(out)] == ["0", "1", "2"]
    assert not list(out.parent.glob(".*"))


def test_the_temporary_file_goes_with_its_results(dice):
    results = Sweep(dice, seeds=1).run(processes=0)
    path = results.path
    assert path.exists()
    del results
    assert not path.parent.exists()


@pytest.mark.parametrize("form", [list, tuple, iter, np.array])
def test_seeds_may_be_any_sequence_or_array(dice, out, form):
    Sweep(dice, seeds=range(5, 6)).run(out, processes=0)
    results = Sweep(dice, seeds=form([2**60, 5, 0])).run(out, processes=0)
    assert (results.resumed, [row.seed for row in results.rows()]) == (1, [5, 2**60, 0])
    refused(Sweep(dice, seeds=form([5, 0])), out, f"the seed {2**60}")
