"""The zip file: writing it whole or not at all, and reading it without trusting a size in it."""

import json
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

import msgspec

from ecs_game.core.atomic import naming_failures, replacing
from ecs_game.saves import limits, migrations
from ecs_game.saves.documents import Header, Record
from ecs_game.saves.errors import Refusal, damaged, reading_values

R = TypeVar("R", bound=Record)
PathLike: TypeAlias = str | os.PathLike[str]

SIGNATURE = b"PK\x03\x04"
_END_SIGNATURE, _END_BYTES = b"PK\x05\x06", 22
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def as_json(document: Record) -> bytes:
    def present(record: Record) -> dict[str, Any]:
        return {k: v for k, v in msgspec.structs.asdict(record).items() if v is not None}

    # The standard library's, since text in a world can hold lone surrogates.
    text = json.dumps(document, default=present, separators=(",", ":"), allow_nan=False)
    return text.encode("ascii")


def check_sizes(members: Mapping[str, bytes]) -> None:
    for name, content in members.items():
        _check_size(name, len(content))


def write(path: PathLike, members: Mapping[str, bytes]) -> None:
    check_sizes(members)
    with naming_failures(path), replacing(path) as temporary:
        if too_packed := _write_zip(temporary, members, set()):
            _write_zip(temporary, members, too_packed)


def _write_zip(path: Path, members: Mapping[str, bytes], unpacked: set[str]) -> set[str]:
    """Return the members that packed better than a reader allows."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            # A ZipInfo has a fixed date, so that saving twice gives the same bytes.
            method = zipfile.ZIP_STORED if name in unpacked else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
        return {info.filename for info in archive.infolist() if _too_packed(info)}


class Reader:
    """An open save whose header has been checked."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        if "save.json" not in archive.namelist():
            raise Refusal("it is not an ecs-game save, or is damaged (it has no save.json)")
        # Newer releases of zipfile only warn of this.
        if len({info.header_offset for info in archive.infolist()}) < len(archive.infolist()):
            raise damaged("two of its members are in the same place")
        header = self._json("save")
        self._version = migrations.version_of(header)
        self.header = self._checked("save", header, Header)

    def document(self, name: str, kind: type[R]) -> R:
        return self._checked(name, self._json(name), kind)

    def arrays(self, name: str, size: int) -> bytearray:
        info = self._member(f"{name}.bin")
        if info.file_size != size:
            raise damaged(f"{name}.bin is not the size that {name}.json gives")
        return self._read(info)

    def _json(self, name: str) -> Any:
        content = self._read(self._member(f"{name}.json"))
        with reading_values():
            return json.loads(content)

    def _checked(self, name: str, document: Any, kind: type[R]) -> R:
        with reading_values():
            try:
                return msgspec.convert(migrations.upgraded(name, document, self._version), kind)
            except msgspec.ValidationError as error:
                raise damaged(f"{name}.json: {error}") from None

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            info = self._archive.getinfo(name)
        except KeyError:
            raise damaged(f"it has no {name}") from None
        _check_size(name, info.file_size)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(f"{name} is packed by an unknown method")
        # Otherwise a false packed size would excuse any unpacked one.
        if info.compress_size > self._archive.start_dir:
            raise damaged(f"{name} is larger than the file")
        if _too_packed(info):
            raise Refusal(f"it is too large: {name} unpacks to {info.file_size:,} bytes")
        return info

    def _read(self, info: zipfile.ZipInfo) -> bytearray:
        # In pieces, so that memory follows what is there and not what is claimed.
        content = bytearray()
        try:
            with self._archive.open(info) as member:
                while piece := member.read(limits.MIB):
                    content += piece
        except (*_ZIP_ERRORS, OverflowError) as error:
            raise damaged(error) from None
        if len(content) != info.file_size:
            raise damaged(f"{info.filename} is cut short")
        return content


@contextmanager
def opened(path: PathLike) -> Iterator[Reader]:
    with _open_file(path) as file:
        _check_ends(file)
        try:
            archive = zipfile.ZipFile(file)
        except (*_ZIP_ERRORS, OverflowError) as error:
            raise damaged(error) from None
        with archive:
            yield Reader(archive)


def _open_file(path: PathLike) -> IO[bytes]:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a file")
        if status.st_size > limits.FILE_BYTES:
            raise Refusal(f"it is too large: a save is at most {limits.FILE_BYTES >> 20:,} MiB")
        return open(path, "rb")
    except FileNotFoundError:
        raise Refusal("no such file") from None
    except (OSError, ValueError) as error:
        raise Refusal(getattr(error, "strerror", None) or str(error)) from None


def _check_ends(file: IO[bytes]) -> None:
    """Refuse what is plainly not a whole save, before zipfile reads all of its directory."""
    start = file.read(len(SIGNATURE))
    if not start:
        raise Refusal("it is empty")
    if not SIGNATURE.startswith(start):
        raise Refusal("it is not an ecs-game save")
    file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, 0))
    end = file.read()
    if len(end) < _END_BYTES or not end.startswith(_END_SIGNATURE):
        raise damaged("it is cut short, or its end is overwritten")
    if int.from_bytes(end[12:16], "little") > limits.DIRECTORY_BYTES:
        raise damaged("its list of members is too long")


def _check_size(name: str, size: int) -> None:
    most = limits.JSON_BYTES if name.endswith(".json") else limits.ARRAY_BYTES
    if size > most:
        raise Refusal(f"it is too large: {name} takes {size:,} bytes, and the limit is {most:,}")


def _too_packed(info: zipfile.ZipInfo) -> bool:
    most = max(limits.FREELY_PACKED_JSON_BYTES, limits.JSON_PACKING_RATIO * info.compress_size)
    return info.filename.endswith(".json") and info.file_size > most
