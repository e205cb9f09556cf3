import os
from pathlib import Path

import pytest

from ecs_game import InputError
from ecs_game.core.atomic import replacing, require_writable
from ecs_game.extras import require


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("earlier")
    with pytest.raises(ZeroDivisionError), replacing(path) as temporary:
        temporary.write_text("half")
        raise ZeroDivisionError
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "earlier")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and links need a privilege")
def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    path, link = tmp_path / "a.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "it is a folder"), ("x/a", "there is no folder")]
)
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        require_writable(tmp_path / name)


def test_a_missing_extra_gives_a_command_with_a_path_or_url():
    with pytest.raises(
        InputError, match=r"pip install .*[/\\].*\[web\]|pip install .*\[web\] @ \w"
    ):
        require("a_library_that_is_not_here", "web")


def test_a_file_that_another_program_holds_costs_neither_it_nor_the_new_one(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", refuse)
    (path := tmp_path / "a.txt").write_text("earlier")
    (tmp_path / "a-2.txt").write_text("another")
    message = r"cannot replace .*a\.txt: .*The new file is .*a-3\.txt"
    with path.open(), pytest.raises(InputError, match=message), replacing(path) as temporary:
        temporary.write_text("new")
    files = {each.name: each.read_text() for each in tmp_path.iterdir()}
    assert files == {"a.txt": "earlier", "a-2.txt": "another", "a-3.txt": "new"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_new_file_has_the_mode_of_any_other(tmp_path):
    (usual := tmp_path / "usual").touch()
    with replacing(tmp_path / "new") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "new").stat().st_mode == usual.stat().st_mode


def test_a_disposable_file_fails_with_an_os_error_and_leaves_nothing(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    for path in tmp_path / "cached", tmp_path / "no folder" / "cached":
        with pytest.raises(OSError), replacing(path, disposable=True) as temporary:
            temporary.write_text("new")
    assert list(tmp_path.iterdir()) == []
