"""Every Python example runs.

A page's blocks run in order, in one namespace and an empty folder. A block whose first line names
a file is also written to it, and each `test_*` function is called once its block has run.
"""

import importlib
import inspect
import linecache
import sys
import types

import pytest

from ecs_game import InputError, World
from tests.docs.pages import PAGES, blocks_of
from tests.programs import lacking

PYTHON = ("python", "py", "python3")


@pytest.fixture
def run_page(request, tmp_path, monkeypatch):
    folder = tmp_path / "examples"
    (folder / "src").mkdir(parents=True)
    monkeypatch.chdir(folder)
    # Where there is a display, pyplot would open windows.
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.syspath_prepend(folder / "src")
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)

    def run(page):
        for block in blocks_of(page):
            if block.file:
                path = folder / block.file
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(block.code, "utf-8")
                importlib.invalidate_caches()
            if block.language in PYTHON:
                before = dict(vars(module))
                module.__file__ = str(folder / (block.file or "example.py"))
                # Padded, so that a traceback gives the page's own line numbers.
                source = "\n" * (block.line - 1) + block.code
                # As a notebook does, so that `@compiled` finds the source.
                lines = len(source), None, source.splitlines(keepends=True), str(page)
                monkeypatch.setitem(linecache.cache, str(page), lines)
                exec(compile(source, page, "exec"), vars(module))
                for name, test in list(vars(module).items()):
                    if name.startswith("test_") and test is not before.get(name):
                        test(*(fixture(each) for each in inspect.signature(test).parameters))

    def fixture(name):
        return World() if name == "world" else request.getfixturevalue(name)

    yield run
    for name, loaded in list(sys.modules.items()):
        if str(vars(loaded).get("__file__")).startswith(str(folder)) and loaded is not module:
            del sys.modules[name]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(block.language in PYTHON for block in blocks_of(page))],
    ids=lambda page: page.name,
)
def test_every_python_example_runs(page, run_page):
    try:
        run_page(page)
    except InputError as error:
        if "OpenGL" not in str(error):
            raise
        lacking(f"OpenGL ({error})")


@pytest.mark.parametrize(
    "last", ["assert written.VALUE == 2", "def test_it(world): assert len(world) == 1"]
)
def test_a_wrong_example_is_caught(run_page, tmp_path, last):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\n# written.py: a file\nVALUE = 1\ndef test_it(world): world.spawn()\n```\n"
        f"- A list\n  ```python\n  import written\n  {last}\n  ```\n"
    )
    with pytest.raises(AssertionError) as caught:
        run_page(page)
    assert (caught.traceback[-1].path, caught.traceback[-1].lineno + 1) == (page, 9)
