"""Writing files so that a failure never costs the user what was there before."""

import itertools
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecs_game.core.errors import InputError


class WriteError(InputError, OSError):
    """A file that the disk did not take."""


@contextmanager
def naming_failures(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report a full disk, say, by the user's name for the file and not a temporary one."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        failure = WriteError(f"cannot write {path}: {_cause(error)}")
        failure.errno = error.errno
        raise failure from error


def require_writable(path: str | os.PathLike[str]) -> None:
    """Refuse an output path now, rather than after the work that would fill it."""
    target = Path(os.path.realpath(path))
    with naming_failures(path):
        if target.is_dir():
            problem = "it is a folder"
        elif target.exists() and not target.is_file():
            problem = "it is not an ordinary file"
        elif not target.parent.is_dir():
            problem = f"there is no folder {Path(path).parent}"
        elif not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
            problem = "permission denied"
        else:
            return
    raise WriteError(f"cannot write {path}: {problem}")


@contextmanager
def replacing(path: str | os.PathLike[str], *, disposable: bool = False) -> Iterator[Path]:
    """Give a temporary path, with the same suffix, that takes `path`'s place if the block ends.

    Any failure to write is an OSError, and leaves `path` as it was. If `path` is held open, the new
    file is kept beside it, unless it is `disposable`, as a cache is.
    """
    require_writable(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        try:
            temporary.replace(target)
        except PermissionError as error:
            if disposable:
                raise
            # Windows replaces no file that is open, as in a player or a spreadsheet.
            kept = temporary.rename(_free_name_beside(target))
            raise WriteError(
                f"cannot replace {path}: {_cause(error)}. The new file is {kept}"
            ) from error
    finally:
        temporary.unlink(missing_ok=True)


def _free_name_beside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))


def _cause(error: OSError) -> str:
    is_held = isinstance(error, PermissionError) and sys.platform == "win32"
    return f"{error.strerror or error}{' (is it open in another program?)' * is_held}"
