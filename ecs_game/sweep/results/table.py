"""The win rates and the measures as plain text."""

from collections import Counter
from collections.abc import Callable, Sequence

from ecs_game.core.errors import plain
from ecs_game.runs.summary import TICK_LIMIT
from ecs_game.scenes.places import shortened
from ecs_game.sweep.results.rows import ERROR, Layout
from ecs_game.sweep.results.tallies import Rate, Tally

_ENDINGS_SHOWN = 6


def table_of(
    layout: Layout, tallies: Sequence[Tally], factions: list[str] | None, more: bool
) -> str:
    """`factions` is None for a model, which nobody wins."""
    from rich.cells import cell_len  # Slow to import, and a worker never needs it.

    texts = [layout.grid.texts(number) for number in range(len(tallies))]
    columns = [[axis.key, *(each[n] for each in texts)] for n, axis in enumerate(layout.grid.axes)]

    def add(heading: str, cell: Callable[[Tally], str]) -> None:
        columns.append([heading, *map(cell, tallies)])

    add("runs", lambda tally: f"{tally.runs:,}")
    for name in factions or ():
        columns.append([f"{name} wins (95%)", *(_rate(each.win_rate(name)) for each in tallies)])
    if factions and more:
        add("other wins", lambda t: f"{t.wins.total() - sum(t.wins[f] for f in factions):,}")
    if factions is not None:
        add("draws", lambda tally: f"{tally.draws:,}")
    own_endings = [] if factions is not None else endings_of(tallies)
    for reason in own_endings[:_ENDINGS_SHOWN]:
        columns.append([reason, *(f"{each.endings[reason]:,}" for each in tallies)])
    if rare := own_endings[_ENDINGS_SHOWN:]:
        add("other endings", lambda tally: f"{sum(tally.endings[each] for each in rare):,}")
    if factions is not None or own_endings:
        add("tick limit", lambda tally: f"{tally.tick_limits:,}")
    if any(tally.errors for tally in tallies):
        add("errors", lambda tally: f"{tally.errors:,}")
    for name in ("ticks", *layout.measures):
        means = [tally.mean(name) for tally in tallies]
        if has_mean := any(mean is not None for mean in means):
            margins = [None if name == "ticks" else _margin(tally, name) for tally in tallies]
            heading = f"mean {name}{'' if set(margins) == {None} else ' (95%)'}"
            columns.append([heading, *_aligned(means, margins)])
        left_out = [tally.left_out(name) for tally in tallies]
        # A measure that gives text is not meant to have a mean.
        if any(left_out) and (has_mean or not any("text" in each for each in left_out)):
            columns.append([f"{name} left out", *map(_listed, left_out)])

    columns = [[plain(shortened(cell)) for cell in column] for column in columns]
    widths = [max(map(cell_len, column)) for column in columns]
    return "\n".join(
        "  ".join(" " * (w - cell_len(cell)) + cell for cell, w in zip(line, widths, strict=True))
        for line in zip(*columns, strict=True)
    )


def endings_of(tallies: Sequence[Tally]) -> list[str]:
    """The scene's own reasons for ending, the commonest first."""
    counts = sum((tally.endings for tally in tallies), Counter[str]())
    return sorted(counts.keys() - {TICK_LIMIT, ERROR}, key=lambda each: (-counts[each], each))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {why}" for why, count in counts.items()) or "0"


def _margin(tally: Tally, name: str) -> float | None:
    interval = tally.interval(name)
    return (interval[1] - interval[0]) / 2 if interval else None


def _rate(rate: Rate) -> str:
    if not rate.total:
        return "-"
    interval = f"({100 * rate.low:.1f}-{100 * rate.high:.1f})"
    return f"{rate.value:.1%} {interval:>12}"


def _aligned(means: Sequence[float | None], margins: Sequence[float | None]) -> list[str]:
    """About three figures, with the same decimal places all down the column."""
    largest = max(abs(mean or 0) for mean in means)
    places = sum(largest < limit for limit in (100, 10, 1))
    form = ".3g" if largest >= 1e12 or 0 < largest < 0.01 else f",.{places}f"
    after = ["" if margin is None else f" +/- {margin:{form}}" for margin in margins]
    width = max(map(len, after))
    return [
        ("-" if mean is None else format(mean, form)) + text.ljust(width)
        for mean, text in zip(means, after, strict=True)
    ]
