"""Following the files of a run as they are edited: new code goes in, and a new scene restarts."""

import ast
import gc
import traceback
from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path
from types import ModuleType

from ecs_game import PluginError
from ecs_game.core import tooling
from ecs_game.core.running.importing import files_of, refreshed
from ecs_game.drawing.assets import Stamp, stamp_of
from ecs_game.reloading.reloading import ReloadError, reload
from ecs_game.runs.run import Run
from ecs_game.runs.summary import scene_of
from ecs_game.scenes import SceneSource


class Change(Enum):
    RELOADED = auto()
    RESTARTED = auto()


class Watch:
    """`start` makes the run from its files as they are. A save has no `scene`."""

    def __init__(
        self, start: Callable[[], Run], scene: SceneSource | None, say: Callable[[str], object]
    ) -> None:
        self._start, self._scene, self.say = start, scene, say
        self.run = start()
        self.edited: list[str] = []
        """The names of the files whose change has yet to go in, or else last went in."""
        self._scene_text = self._read_scene()
        self.is_pending = False
        self._refused: list[ModuleType] = []
        self._taken = self._seen = self._stamps(self._files())

    def poll(self) -> Change | None:
        """Take up what has been saved. If that raises, the run is as it was."""
        before, self._seen = self._seen, self._stamps(self._seen)
        # Only once two looks agree, since an editor writes a file in several steps.
        if self._seen != before or self._seen == self._taken:
            return None
        names = [path.name for path, stamp in self._seen.items() if stamp != self._taken[path]]
        self.edited = sorted({*names, *(self.edited if self.is_pending else ())})
        self._taken, self.is_pending = self._seen, True
        blamed: list[Path] = []
        try:
            change = self._take_up()
            self.is_pending = False
        except PluginError as error:
            blamed = _files_blamed(error.__cause__)
            raise
        finally:
            self._taken = self._seen = self._stamps([*self._files(), *blamed]) | self._taken
        return change

    def _take_up(self) -> Change | None:
        old = self._modules()
        new = [refreshed(module, Path(str(module.__file__)).name) for module in old]
        text = self._read_scene()
        # A world that is left half-ticked has no state to keep.
        if text != self._scene_text or new == self._refused or tooling.failure(self.run.world):
            self.run, self._refused = self._start(), []
            self._scene_text = self._read_scene()
            return Change.RESTARTED
        if new == old:
            return None
        try:
            reload(self.run.world)
        except ReloadError as error:
            self._refused = new
            error.add_note("To start again instead, save the file once more as it is.")
            raise
        self.run._note_reload(self.edited)
        # Old code lies in cycles, and Python cannot see how much machine code they hold.
        gc.collect()
        return Change.RELOADED

    def _modules(self) -> list[ModuleType]:
        found = [plugin.module for plugin in tooling.setup(self.run.world).plugins.values()]
        return [module for module in found if module and files_of(module)]

    def _files(self) -> set[Path]:
        scene = self._scene
        modules = [*self._modules(), *([scene.module] if scene and scene.module else [])]
        return {path for module in modules for path in files_of(module)} | (
            {scene.path, *self._maps()} if scene else set()
        )

    def _maps(self) -> list[Path]:
        """With their images, which are part of the terrain."""
        return list(scene_of(self.run.world).files)

    def _read_scene(self) -> object:
        """What has to change for a restart. Beside a plugin, that is only the function `scene`."""
        scene = self._scene
        if not scene:
            return None
        if not scene.module:
            return [_text_of(path) for path in (scene.path, *self._maps())]
        module = refreshed(scene.module, scene.label)
        theirs = {path for each in self._modules() for path in files_of(each)}
        function = getattr(getattr(module, "scene", None), "__code__", None)
        home = Path(function.co_filename) if function else scene.path
        definitions = [
            ast.dump(node)
            for node in ast.parse(_text_of(home)).body
            if getattr(node, "name", None) == "scene"
        ]
        return definitions, [_text_of(path) for path in sorted(files_of(module) - theirs)]

    @staticmethod
    def _stamps(paths: Iterable[Path]) -> dict[Path, Stamp]:
        return {path: stamp_of(path) for path in paths}


def _text_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _files_blamed(error: BaseException | None) -> list[Path]:
    """A file that an edit has begun to import is not known yet, if the fault is in it."""
    frames = traceback.extract_tb(error.__traceback__) if error else []
    files = [Path(frame.filename) for frame in frames if frame.name == "<module>"]
    if isinstance(error, SyntaxError) and error.filename:
        files.append(Path(error.filename))
    if isinstance(error, ModuleNotFoundError) and error.name and files:
        files.append(files[-1].with_name(f"{error.name.rpartition('.')[2]}.py"))
    return files
