"""Shots, bursts, icons and the title."""

from PIL import Image

from art.defence.brush import Cel, Strip, outlined
from ecs_game import maths

SMALL = {
    "arrow": "w......i. .wttttttw w......i.",
    "ball": ".ZZZ. ZsZZZ ZZZZZ ZZZZZ .ZZZ.",
    "shard": "..ccw.. CCccwww ..CCc..",
    "heart": ".rr...rr. rwrr.rrrr rrrrrrrrr rrrrrrrrR .rrrrrrR. ..rrrrR.. ...rrR... ....R....",
    "coin": "..yyyy.. .ywwyyY. ywyYYyyY yyyYyyyY yyyYyyyY yyyYYyYY .yyyyYY. ..YYYY..",
    "skull": ".wwwwww. wwwwwwwi wkkwwkki wkkwwkki wwwkkwwi .wwwwwi. .wiwiwi.",
    "star": "...y... ..yyy.. yyywyyy .yyyyy. ..yyY.. .yY.YY.",
    "flag": "Buuuu.. Buuyuuu Buuuu.. B...... B...... B......",
}
LETTERS = {
    "D": "#####. ##..## ##..## ##..## ##..## ##..## #####.",
    "E": "###### ##.... ##.... #####. ##.... ##.... ######",
    "F": "###### ##.... ##.... #####. ##.... ##.... ##....",
    "N": "##...# ###..# ####.# ##.### ##..## ##...# ##...#",
    "C": ".####. ##..## ##.... ##.... ##.... ##..## .####.",
}
_FRAMES = 6


def animations() -> dict[str, Strip]:
    still = {
        name: Strip([Cel(16, 0.5).stamp(rows, 0, -len(rows.split()) // 2).outlined()])
        for name, rows in SMALL.items()
    }
    bursts = {"blast": _blast, "puff": _puff, "chill": _chill, "quake": _quake, "mend": _mend}
    return still | {
        name: Strip([paint((frame + 1) / _FRAMES).image for frame in range(_FRAMES)], 66)
        for name, paint in bursts.items()
    }


def logo() -> Image.Image:
    """Each square of a letter is a block of gold, three pixels wide."""
    cel = Cel(160, 0.5)
    for depth in (2, 1, 0):
        for place, letter in enumerate("DEFENCE"):
            for row, line in enumerate(LETTERS[letter].split()):
                for column in (index for index, mark in enumerate(line) if mark == "#"):
                    x, y = 21 * place + 3 * column - 72, 9 - 3 * row - depth
                    cel.box(x, y, x + 2, y + 2, "R" if depth else "wyyyYoo"[row])
    image = outlined(outlined(cel.image))
    return image.crop((4, 64, 156, 96))


def _ring(count: int, radius: float) -> list[tuple[float, float]]:
    angles = [0.4 + 6.283 * index / count for index in range(count)]
    return [(radius * maths.cos(angle), radius * maths.sin(angle)) for angle in angles]


def _blast(age: float) -> Cel:
    cel, size = Cel(48, 0.5), round(7 - 5 * age)
    outer, inner = ("o", "y") if age < 0.6 else ("S", "s")
    for x, y in _ring(7, 3 + 13 * age):
        cel.oval(round(x), round(y), size, size, outer)
        cel.oval(round(x) - 1, round(y) + 1, size - 1, size - 1, inner)
    return cel.oval(0, 0, size + 1, size + 1, "w") if age < 0.5 else cel


def _puff(age: float) -> Cel:
    cel, size = Cel(48, 0.5), round(4.4 - 3 * age)
    for x, y in _ring(5, 2 + 7 * age):
        cel.oval(round(x), round(y + 4 * age), size, size, "w" if age < 0.6 else "i")
    return cel


def _chill(age: float) -> Cel:
    cel = Cel(48, 0.5)
    for x, y in _ring(8, 3 + 12 * age):
        cel.stamp(".c. cwc .c." if age < 0.8 else "c", round(x), round(y))
    return cel


def _quake(age: float) -> Cel:
    cel, radius = Cel(96, 0.5), round(8 + 32 * age)
    cel.oval(0, 0, radius, radius, "y", round(5 - 4 * age))
    return cel.oval(0, 0, radius + 1, radius + 1, "w", 1)


def _mend(age: float) -> Cel:
    cel = Cel(48, 0.5)
    for x, y in _ring(3, 5):
        cel.stamp(".l. lwl .l.", round(x), round(y + 10 * age))
    return cel
