"""A file that a spreadsheet has saved again resumes alike, or is refused with the cause."""

import codecs
import csv
import io
import re

import pytest

from ecs_game import InputError
from ecs_game.sweep import Measure, Sweep

VARY = {"odds": [1 / 3, 1.0], "note": [True]}
TEXTS = ["007", "3,4", "50%", "1-May", "0.20", "#N/A", "-", "-1,5", "1,234", "red 2", " 5"]


def measures(world):
    world.declare(Measure("share", lambda world: [0.2, 2.0, 1e-05, 12.125][world.seed]))
    world.declare(Measure("count", lambda world: 1200 + world.seed))


def sweep_of(dice, seeds):
    return Sweep(dice, measures, seeds=seeds, vary=VARY, set={"red": "が"})


def saved(rows, encoding="utf-8", **form):
    text = io.StringIO()
    csv.writer(text, **form).writerows(rows)
    return text.getvalue().encode(encoding, "replace")


def respelt(rows, spellings):
    return [[spellings.get(cell, cell) for cell in row] for row in rows]


def with_commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


AS_SHOWN = {"1.0": "1", "2.0": "2", "0.2": "0.20", "1e-05": "1.00E-05", "true": "TRUE"}
FORMS = {
    "numbers as shown": lambda rows: saved(respelt(rows, AS_SHOWN), lineterminator="\n"),
    "nine digits": lambda rows: saved(respelt(rows, {repr(1 / 3): "0.333333333"})),
    "semicolons": lambda rows: saved(rows, delimiter=";"),
    "decimal commas": lambda rows: saved(with_commas(rows), "utf-8-sig", delimiter=";"),
    "quoted decimal commas": lambda rows: saved(with_commas(rows)),
    "utf-16 with tabs": lambda rows: saved(rows, "utf-16", delimiter="\t"),
    "big-endian": lambda rows: codecs.BOM_UTF16_BE + saved(rows, "utf-16-be"),
    "accents apart": lambda rows: saved(respelt(rows, {"が": "\u304b\u3099"})),
    "cr": lambda rows: saved(rows, lineterminator="\r"),
    "no last line end": lambda rows: saved(rows).rstrip(),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "padded": lambda rows: saved(rows).replace(b",", b" , "),
    "added columns": lambda rows: saved([["", *row, 'my "own",\nnote'] for row in rows]),
    "moved columns": lambda rows: saved([row[::-1] for row in rows]),
    "sorted": lambda rows: saved([rows[0], *rows[:0:-1]]),
    "title and totals": lambda rows: saved([["Runs"], [], *rows, [""] * 9, ["mean", "", "0.5"]]),
    "a note with no line end": lambda rows: saved(rows, lineterminator="\n") + b"to do",
}


def rows_in(out):
    return list(csv.reader(out.read_text("utf-8").splitlines()))


def in_order(results):
    return sorted(results.rows(), key=lambda row: (row.seed, row.settings["odds"]))


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_file_goes_on_alike_and_keeps_all_that_it_held(dice, out, form):
    clean = sweep_of(dice, 4).run(processes=0)
    sweep_of(dice, 3).run(out, processes=0)
    out.write_bytes(content := FORMS[form](rows_in(out)))
    for resumed in (6, 8):
        results = sweep_of(dice, 4).run(out, processes=0)
        assert (results.resumed, results.table()) == (resumed, clean.table())
        assert in_order(results) == in_order(clean)
    assert out.read_bytes().startswith(content)


def test_new_rows_are_spelt_as_the_files_own(dice, out):
    sweep_of(dice, 4).run(out, processes=0)
    rows = [["", *row] for row in with_commas(rows_in(out))]
    out.write_bytes(saved(rows[:3], delimiter=";"))
    sweep_of(dice, 4).run(out, processes=0)
    assert out.read_bytes() == saved(rows, delimiter=";")


@pytest.mark.parametrize(
    ("spellings", "form", "cause"),
    [
        ({"0.2": "20%"}, {}, 'line 2 is damaged: its share, "20%", is not a plain number'),
        ({"0.2": "01. Mai"}, {}, "is not a plain number"),
        ({"0.2": "#NUM!"}, {}, "is not a plain number"),
        ({"1200": "$1,200.00"}, {}, "is not a plain number"),
        ({"1200": "1,200"}, {}, 'its count, "1,200", could be a fraction or thousands'),
        ({"1200": "1.200", repr(1 / 3): "0,333333333"}, {"delimiter": ";"}, "or thousands"),
        ({"3": "3.000"}, {}, 'its ticks, "3.000", is not a plain whole number'),
        ({repr(1 / 3): "0.33"}, {}, 'its odds, "0.33", is not one of the values'),
        ({"": "NA"}, {}, "or an error"),
        ({}, {"encoding": "cp1252"}, r'its winner, "\?", has lost letters'),
        ({}, {"encoding": "shift-jis"}, "its winner, .* is not UTF-8 text"),
        ({"share": "part"}, {}, "has lost its column share"),
        ({"share": "ticks"}, {}, "has 2 columns named ticks"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(dice, out, spellings, form, cause):
    sweep = sweep_of(dice, 1)
    sweep.run(out, processes=0)
    out.write_bytes(content := saved(respelt(rows_in(out), spellings), **form))
    with pytest.raises(InputError, match=cause):
        sweep.run(out, processes=0)
    assert out.read_bytes() == content


def test_a_measures_text_stays_text_however_like_a_number(dice):
    def labels(world):
        world.declare(Measure("label", lambda world: TEXTS[world.seed]))

    results = Sweep(dice, labels, seeds=len(TEXTS)).run(processes=0)
    assert [row.measures["label"] for row in results.rows()] == TEXTS
