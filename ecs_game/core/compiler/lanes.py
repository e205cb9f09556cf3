"""The inner loops of the spatial searches. Their fast forms take eight points at a time.

A processor cannot predict which point is nearest, so a branch for each is several times as slow.
Points are three lists, of x, y and id, which go on for `LANES` items past the last that is used.
"""

import math
from typing import NamedTuple, TypeAlias

LANES = 8
NOBODY = 2**63 - 1
"""Stands for an id, and comes after all the real ones."""
UNSURE = -2
"""Stands for an id that a wider search has to find."""

Place: TypeAlias = tuple[float, float, int]
"""A point's x, y and id."""
Columns: TypeAlias = tuple[list[float], list[float], list[int]]


class Cells(NamedTuple):
    """Squares, numbered line after line. What lies outside them is in those at the edge."""

    west: float
    south: float
    scale: float
    """Cells to the metre."""
    columns: int
    lines: int


def cell_along(place: float, cells: int) -> int:
    return int(min(float(cells - 1), max(0.0, place)))


def cell_at(cells: Cells, x: float, y: float) -> tuple[int, int]:
    """The column and the line."""
    west, south, scale, columns, lines = cells
    return cell_along((x - west) * scale, columns), cell_along((y - south) * scale, lines)


def box_of(places: list[Place]) -> tuple[float, float, float, float]:
    """The least and greatest x, and then y."""
    west, east, south, north = math.inf, -math.inf, math.inf, -math.inf
    for x, y, _ in places:
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
    return west, east, south, north


def sort_into_cells(points: Columns, starts: list[int], places: list[Place], cells: Cells) -> None:
    """A stable counting sort into `points`. It notes where each cell starts, and the last ends."""
    (xs, ys, ids), count, homes = points, cells.columns * cells.lines, []
    for cell in range(count + 1):
        starts[cell] = 0
    for x, y, _ in places:
        column, line = cell_at(cells, x, y)
        homes.append(line * cells.columns + column)
        starts[homes[-1]] += 1
    for cell in range(count):
        starts[cell + 1] += starts[cell]
    for index in range(len(places) - 1, -1, -1):
        starts[homes[index]] = place = starts[homes[index]] - 1
        xs[place], ys[place], ids[place] = places[index]


def nearest_in_window(
    points: Columns, starts: list[int], window: tuple[int, int], seeker: Place, least: float
) -> int:
    """The id of the nearest other point in three cells by three, nearer than a squared distance.

    `window` is the first of `starts`, and the step to the next line. It looks at `LANES` points of
    each line, and is UNSURE if one has more, if none is near enough, or if two tie.
    """
    (xs, ys, ids), (first, step), (x, y, own), found = points, window, seeker, UNSURE
    for cell in first, first + step, first + 2 * step:
        if starts[cell + 3] - starts[cell] > LANES:
            return UNSURE
        for place in range(starts[cell], starts[cell] + LANES):
            dx, dy = xs[place] - x, ys[place] - y
            squared = dx * dx + dy * dy
            if squared <= least and ids[place] != own:
                least, found = squared, ids[place] if squared < least else UNSURE
    return found


def nearest_in_runs(
    points: Columns,
    starts: list[int],
    runs: tuple[int, int, int, int],
    seeker: Place,
    least: float,
    patience: int,
) -> tuple[float, int, int]:
    """The least squared distance up to `least`, whose it is, and the patience that is left.

    `runs` is the first of `starts`, how many of them a run spans, the step to the next run, and
    how many runs there are. It stops at a run that it has no patience for, which is then below 0.
    """
    (xs, ys, ids), (first, span, step, count), (x, y, own), found = points, runs, seeker, NOBODY
    for run in range(count):
        start, end = starts[first + run * step], starts[first + run * step + span]
        patience -= end - start + LANES
        if patience < 0:
            break
        for place in range(start, end):
            dx, dy = xs[place] - x, ys[place] - y
            squared = dx * dx + dy * dy
            if squared <= least and ids[place] != own and (squared < least or ids[place] < found):
                least, found = squared, ids[place]
    return least, found, patience


def gather_within(
    found: list[int],
    points: Columns,
    run: tuple[int, int],
    circle: tuple[float, float, float],
    field: tuple[float, float],
) -> None:
    """Append the ids in a circle of x, y and squared radius, on a field that wraps at this size."""
    (xs, ys, ids), (x, y, most), (width, height) = points, circle, field
    for place in range(run[0], run[1]):
        dx, dy = abs(xs[place] - x), abs(ys[place] - y)
        dx, dy = width - dx if width - dx < dx else dx, height - dy if height - dy < dy else dy
        if dx * dx + dy * dy <= most:
            found.append(ids[place])


def sort_few(ids: list[int]) -> None:
    """`ids.sort()`, for a list that is usually short."""
    ids.sort()
