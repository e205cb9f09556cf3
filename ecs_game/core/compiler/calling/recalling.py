"""Storing a program beside its machine code, and recalling it where compiling would give the same.

So the cache saves time, and changes neither when a function is compiled nor what it is compiled to.
"""

import contextlib
import hashlib
import marshal
from typing import Any

from ecs_game.core.compiler.calling.variants import LOCK, Variant
from ecs_game.core.compiler.llvm import cache, machine_code
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.storing import pickling
from ecs_game.core.compiler.storing.premises import Premises
from ecs_game.core.values.collector import collector_paused

SUFFIX = ".program"


def recalled_or_compiled(variant: Variant, caller: Caller) -> Program | str:
    """Or why the function can only run as Python."""
    with LOCK, collector_paused():
        if found := _recall(variant, caller):
            return found
        from ecs_game.core.compiler.calling import compiling

        if not isinstance(program := compiling.program_for(variant, caller), str):
            compiling.make_machine_code(variant, program)
            _store(variant, caller, program)
        return program


def _key_of(variant: Variant, caller: Caller) -> str:
    are_worlds = [each is caller.world for each in caller.arguments]
    call = variant.dialect, variant.place, are_worlds, caller.world is None, caller.looks_ahead
    return machine_code.key_of(f"{cache.engine_stamp()}{call}")


def _recall(variant: Variant, caller: Caller) -> Program | None:
    if variant.lessons.edition:
        return None
    key = _key_of(variant, caller)
    for path in cache.files_like(variant.home, variant.place.function, key[:10], SUFFIX):
        # Following a route may run into any error, which only shows that the program does not fit.
        with contextlib.suppress(Exception):
            held = cache.read(path, key)
            if program := held and _read(variant, caller, *marshal.loads(held)):
                return program
    return None


def _read(variant: Variant, caller: Caller, taken: Any, code: str, *pickled: Any) -> Program | None:
    if not (premises := Premises(variant.function, caller)).hold(taken):
        return None
    if not (entry := machine_code.cached(code, variant.home, variant.place.function)):
        return None
    program = pickling.loads(premises.description.objects, *pickled)
    program.entry = entry
    return program


def _store(variant: Variant, caller: Caller, program: Program) -> None:
    if program.is_storable and not _may_do_better(program) and not variant.lessons.edition:
        with contextlib.suppress(Exception):  # It is then compiled in each process.
            _write(variant, caller, program)


def _may_do_better(program: Program) -> bool:
    """A line may be slow only because some list was empty, and must not stay so in every run."""
    return any(line.is_the_users and not line.is_excused for line in program.python_lines.values())


def _write(variant: Variant, caller: Caller, program: Program) -> None:
    (premises := Premises(variant.function, caller)).note(program)
    pickled, key = pickling.dumps(program, premises, variant.lessons), _key_of(variant, caller)
    which = hashlib.sha256(b"".join(digest for _, digest in premises.taken)).hexdigest()
    path = cache.cache_file(variant.home, variant.place.function, key[:10] + which, SUFFIX)
    cache.write(path, key, marshal.dumps((premises.taken, program.entry.key, *pickled)))
