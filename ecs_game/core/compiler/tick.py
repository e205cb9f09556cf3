"""The tick as machine code runs it: its loop, and what follows from a system's changes.

The rules themselves are the methods that Python runs, which `frontend/raw.py` copies in. What is
here leads from one to the next, or goes row by row where Python has NumPy take all rows at once.
`run` is a world's `Shared` words, and `layouts.py` says what can be reached from there.
"""

from typing import Any

import numpy as np

from ecs_game.core.compiler.program import Outcome
from ecs_game.core.storage.expiries import ANY_SYSTEM, NOW, WAITING, Expiries, ticks_in
from ecs_game.core.storage.table import Table
from ecs_game.core.storage.watches import Values

DONE, BEFORE, AFTER = int(Outcome.DONE), int(Outcome.BEFORE), int(Outcome.AFTER)

# The loop


def run_ticks(run: Any, unlocked: Any) -> int:
    """Whole ticks, or with no `ticks_left` the steps from `position` to the end of this one."""
    run.unlocked = unlocked
    while True:
        if run.ticks_left:
            run.position = 0
            for feed in run.feeds:
                feed.begin_tick()
            run.expiries.begin_tick(run.countdown >= 0)
        if (outcome := _run_steps(run)) or not run.ticks_left:
            return outcome
        if run.expiries.clock[WAITING]:
            expire(run, ANY_SYSTEM)
        run.expiries.end_tick()
        for feed in run.feeds:
            feed.end_tick()
        run.ticks += 1
        run.ticks_left -= 1
        if not run.ticks_left:
            return DONE


def _run_steps(run: Any) -> int:
    position, is_skipped = run.position, False
    while position < len(run.steps):
        step, run.position = run.steps[position], position
        if position == run.countdown:
            if not is_skipped:
                run.expiries.count_down()
        elif not is_skipped:
            if not step.frame:
                return BEFORE
            run.is_a_condition = step.guards
            if outcome := step.go(step.frame, run):
                return outcome  # type: ignore[no-any-return]
            if run.stops_after_each:
                return AFTER
        if not step.guards and run.expiries.clock[WAITING] and position != run.countdown:
            expire(run, step.code)
        is_skipped = step.guards != 0 and run.holds == 0
        position = step.guards if is_skipped else position + 1
    return DONE


def enter_ticks(run: Any, unused: int) -> None:
    """Load every system's inputs now, since that needs the GIL."""
    run.epoch += 1
    for step in run.steps:
        if step.frame:
            step.enter(step.frame, run.epoch)


def leave_ticks(run: Any, first: int) -> None:
    """Let go of the inputs of each system that may have run."""
    for position in range(first, len(run.steps) if run.is_whole else run.position + 1):
        if (step := run.steps[position]).frame:
            step.release(step.frame)


def expire(run: Any, after: int) -> None:
    table, expiries = run.table, run.expiries
    if expiries.end_wait(after):
        for countdown in expiries.countdowns:
            for entity in countdown.due:
                row = table.row_index.row_of(entity)
                if countdown.is_up(row, expiries.clock[NOW], after):
                    countdown.pool.erase(row)
                    _follow(run, countdown.pool, row, 0)
        notice(run)


# A system's changes, in this order. Each record of a log starts with a row.


def append(run: Any, count: int) -> None:
    for _ in range(count):
        run.table.append_one()


def take(run: Any, number: int, log: Any) -> None:
    pool = run.table.every_pool[1 + number]
    for row in log:
        pool.erase(row)
        _follow(run, pool, row, 0)


def give(run: Any, number: int, log: Any, width: int, are_new: int) -> None:
    """The system's own code has written the components, since it knows their fields."""
    pool = run.table.every_pool[1 + number]
    pool.version += 1
    if not are_new or pool is run.family.pool:
        for index in range(len(log)):
            _follow(run, pool, log[index * width], 1)


def time(run: Any, number: int, log: Any, reals: Any, width: int) -> None:
    """Each record ends with its seconds, which are negative if it is there to stay."""
    now, after = run.expiries.clock[NOW], run.steps[run.position].code
    for countdown in run.expiries.countdowns:
        if countdown.pool.number == number:
            for index in range(len(log)):
                seconds = reals[index * width + width - 1]
                tick = now + ticks_in(seconds, run.hz) if seconds >= 0.0 else 0
                countdown.set(log[index * width], tick, after)


def despawn(run: Any, rows: Any) -> None:
    table = run.table
    if run.family.pool:
        run.family.bereave(rows)
    for row in rows:
        entity = table.id_at[row]
        table.vacate_one(row, entity)
        if table.is_entered[row]:
            run.notes.append(row, entity, -1, 0)
        run.graves.append(entity)
    run.burials.append(run.position, run.ticks, len(run.graves))
    notice(run)
    if table.has_many_holes(len(rows)):
        if run.may_close_holes:
            _close_holes(table, run.kept)
        else:
            run.has_holes = run.needs_python = 1


def notice(run: Any) -> None:
    table = run.table
    table.version += 1
    for watch in run.watches:
        if watch.noticed != watch.pool.version:
            watch.noticed = watch.pool.version
            has, had = watch.pool.mask.view(np.int64), watch.had.array.view(np.int64)
            for word in range((table.size + 7) >> 3):
                if has[word] != had[word]:
                    for row in range(8 * word, 8 * word + 8):
                        watch.notice(row)


def _follow(run: Any, pool: Any, row: int, is_gained: int) -> None:
    """A row has been given a component, or has lost it."""
    table = run.table
    if table.is_entered[row]:
        run.notes.append(row, table.id_at[row], pool.number, is_gained)
    if pool is run.family.pool:
        run.family.link(row, pool.arrays[1][row])
    for countdown in run.expiries.countdowns:
        if countdown.pool is pool:
            countdown.set(row, 0, 0)


# Row by row, in place of NumPy


def _close_holes(table: Any, kept: Any) -> None:
    count = 0
    for row in range(table.size):
        kept[count] = row
        count += table.alive.present[row]
    for pool in table.every_pool:
        pool.version += 1
        for cells in pool.arrays:
            close_up(table, cells, kept)
    for column in table.side_columns:
        close_up(table, column.array, kept)
    close_up(table, table.id_at, kept)
    close_up(table, table.bits, kept)
    # The slots are in the order of the ids, and so of the rows.
    slots, row = table.row_index.row_at, 0
    for slot in range(len(slots)):
        is_there = slots[slot] >= 0
        slots[slot] = row if is_there else -1
        row += is_there
    table.size = count


def close_up(table: Any, cells: Any, kept: Any) -> None:
    if cells.itemsize == 8:
        _move(cells.view(np.int64), kept, table.count, table.size)
    elif cells.itemsize == 4:
        _move(cells.view(np.int32), kept, table.count, table.size)
    else:
        _move(cells.view(np.int8), kept, table.count, table.size)


def _move(cells: Any, kept: Any, count: int, size: int) -> None:
    for place in range(count):
        cells[place] = cells[kept[place]]
    for place in range(count, size):
        cells[place] = 0


def _gather(expiries: Any, countdown: Any) -> None:
    has = countdown.pool.mask
    for word in range((expiries.table.size + 7) >> 3):
        if has.view(np.int64)[word]:
            for row in range(8 * word, 8 * word + 8):
                if has[row]:
                    expiries.look_at(countdown, row)


def _every_pool(table: Any, row: int) -> Any:
    return table.every_pool


def _has_room(table: Any, count: int) -> None:
    """A system's spawns are left to Python unless they fit."""


IN_PLACE_OF: dict[Any, Any] = {
    Expiries.gather: _gather,
    Values.gained: Values.gained_fields,
    Table.pools_at: _every_pool,
    Table._make_room: _has_room,  # noqa: SLF001
}
