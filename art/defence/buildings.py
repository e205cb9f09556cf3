"""The towers at each of their levels, the keep, and the scenery."""

from art.defence.brush import Cel, Strip

BOWMAN = """
    ..gg..t.
    .gggg..t
    .gfkf..t
    .Gfff.ft
    GggggG.t
    GggggGt.
"""


def animations() -> dict[str, Strip]:
    strips = {
        f"{name} {level}": Strip([paint(level, frame).outlined(9, -4) for frame in range(4)], 200)
        for name, paint in [
            ("archer", _archer),
            ("cannon", _cannon),
            ("frost", _frost),
            ("storm", _storm),
        ]
        for level in (1, 2, 3)
    }
    return strips | {
        "palisade 1": Strip([_palisade().outlined(9, -5)]),
        "keep": Strip([_keep(frame).outlined() for frame in range(4)], 180),
        "cave": Strip([_cave(frame).outlined() for frame in range(2)], 700),
        "oak": Strip([_oak().outlined(10, -4)]),
        "pine": Strip([_pine().outlined(8, -4)]),
        "rock": Strip([_rock().outlined(9, -4)]),
        "bridge": Strip([_bridge().image]),
    }


def _masonry(cel: Cel, x: int, half: int, bottom: int, top: int, shades: str = "isS") -> Cel:
    light, middle, dark = list(shades)
    left, right = x - half, x + half - 1
    cel.box(left, bottom, right, top, middle).box(left, bottom, left + 1, top, light)
    for row, y in enumerate(range(bottom, top, 3)):
        for joint in range(left + 2 + row % 2 * 2, right - 1, 5):
            cel.box(joint, y, joint + 1, y, dark)
    return cel.box(right - 1, bottom, right, top, dark).box(left, bottom, right, bottom, dark)


def _battlements(cel: Cel, x: int, half: int, y: int, shades: str = "isS") -> Cel:
    light, middle, dark = list(shades)
    cel.box(x - half, y, x + half - 1, y + 2, middle).box(x - half, y, x + half - 1, y, dark)
    for merlon in range(x - half, x + half, 4):
        cel.box(merlon, y + 2, merlon + 1, y + 4, light)
    return cel


def _pennant(cel: Cel, x: int, y: int, frame: int, colour: str, length: int = 5) -> Cel:
    cel.box(x, y, x, y + 7, "B")
    for along in range(1, length + 1):
        wave = (along // 2 - frame) % 4 // 2
        cel.box(x + along, y + 4 + wave + (along > length - 2), x + along, y + 6 + wave, colour)
    return cel


def _archer(level: int, frame: int) -> Cel:
    cel, top = Cel(), 2 + 3 * level
    shades = "tbB" if level == 1 else "isS"
    _masonry(cel, 0, 6, -7, top, shades).stamp(".kk. kkkk kkkk kkkk", 0, -6)
    cel.box(-7, top, 6, top + 5, "B").stamp(BOWMAN, 0, top + 4 + frame // 2)
    _battlements(cel, 0, 7, top, "yYB" if level == 3 else shades)
    if level > 1:
        cel.stamp("gggg glgg gglg gggg g..g", 0, top - 5)
    return _pennant(cel, -8, top + 8, frame, "l") if level == 3 else cel


def _cannon(level: int, frame: int) -> Cel:
    cel, top = Cel(), 2 * level - 3
    _masonry(cel, 0, 7, -7, top).box(-7, top, 6, top + 5, "S")
    barrel, shine = ("Y", "y") if level == 3 else ("Z", "s")
    size = 4 if level == 1 else 5
    cel.oval(-1, top + 6, size, size, barrel).oval(2, top + 9, size, size, barrel)
    cel.oval(3, top + 10, size - 1, size - 1, shine).oval(3, top + 10, size - 2, size - 2, "k")
    cel.line(shine, -4, top + 7, -2, top + 9).dot(-6, top + 9 + frame % 2, "oyry"[frame])
    _battlements(cel, 0, 7, top - 1)
    return cel.box(-7, top - 2, 6, top - 2, "r") if level > 1 else cel


def _frost(level: int, frame: int) -> Cel:
    cel, top = Cel(), 2 * level - 3
    _masonry(cel, 0, 5, -6, top, "wiC").box(-7, -7, 6, -5, "s").box(-7, -5, 6, -5, "i")
    cel.box(-6, top, 5, top + 1, "y" if level == 3 else "u")
    y, half, tall = top + 4 + (0, 1, 2, 1)[frame], 3 + level // 2, 9 + 2 * level
    cel.polygon("C", 0, y, half, y + tall / 2, 0, y + tall, -half - 1, y + tall / 2, -1, y)
    cel.polygon("c", -1, y, -1, y + tall, -half - 1, y + tall / 2)
    cel.line("w", -2, y + tall / 2, -1, y + tall - 2)
    for x in (-8, 7)[: level - 1]:
        cel.stamp(".c. cwC ccC .C.", x, top + 8 - (0, 1, 2, 1)[frame])
    return cel


def _storm(level: int, frame: int) -> Cel:
    cel, top = Cel(), 2 + 3 * level
    _masonry(cel, 0, 6, -7, -2, "SZk")
    cel.polygon("P", -5, -2, -3, top, 2, top, 4, -2).line("p", -5, -2, -3, top)
    for y in range(level):
        cel.box(-5, top - 3 * y - 1, 4, top - 3 * y - 1, "y" if level == 3 else "o")
    size = 3 + level // 2
    cel.oval(0, top + 5, size, size, "p").oval(0, top + 5, size - 1, size - 1, "m")
    x, y = [(-6, 8), (5, 4), (4, 10), (-6, 3)][frame]
    return cel.box(-1, top + 5, 0, top + 6, "w").stamp(".w m. .m", x, top + y - 1)


def _palisade() -> Cel:
    cel = Cel()
    for y, (light, dark) in ((-1, "bB"), (-7, "tb")):
        for x in range(-7, 7, 5):
            cel.box(x, y, x + 3, y + 7, dark).box(x, y, x + 1, y + 7, light)
            cel.box(x + 1, y + 8, x + 2, y + 9, "t")
    return cel.box(-7, -4, 6, -4, "B")


def _keep(frame: int) -> Cel:
    """It stands on the two rows of cells behind its anchor."""
    cel = Cel(96)
    _battlements(_masonry(cel, 0, 9, 24, 46), 0, 11, 46)
    cel.stamp(".yy. yooy yooy yooy", 0, 37)
    _battlements(_masonry(cel, 0, 15, 7, 27), 0, 15, 27)
    for x in (-18, 18):
        _masonry(cel, x, 6, 6, 33).stamp("kk kk ky ky", x, 22)
        cel.polygon("U", x - 8, 33, x - 1, 48, x, 48, x + 7, 33)
        cel.polygon("u", x - 8, 33, x - 1, 48, x + 1, 33)
        cel.stamp("uuuu uyyu uyyu uuuu u..u", x, 11)
    cel.oval(0, 16, 8, 7, "i").box(-8, 7, 7, 16, "i").oval(0, 16, 6, 5, "B").box(-6, 7, 5, 16, "B")
    for x in range(-5, 6, 3):
        cel.box(x, 7, x + 1, 17, "b")
    return _pennant(cel.box(-6, 11, 5, 11, "Z").box(0, 48, 0, 54, "B"), 0, 53, frame, "r", 9)


def _cave(frame: int) -> Cel:
    cel = Cel().oval(-5, 6, 15, 15, "Z").oval(-6, 8, 13, 12, "S").oval(-9, 13, 7, 6, "s")
    cel.oval(-15, -4, 6, 5, "S").oval(-16, -3, 4, 3, "s").oval(-4, 18, 6, 2, "G")
    cel.oval(1, 2, 7, 10, "k").stamp("w.w.w", 1, 8).stamp("wwwww wkwkw .www.", 1, 14)
    return cel.stamp("r..r" if frame else "R..R", 1, 2)


def _oak() -> Cel:
    cel = Cel().box(-2, -5, 1, 4, "B").box(-2, -5, -1, 4, "b")
    for x, y, size in [(0, 15, 7), (-5, 8, 6), (5, 8, 6), (0, 7, 6)]:
        cel.oval(x, y, size, size, "D").oval(x - 1, y + 1, size - 1, size - 1, "G")
        cel.oval(x - 2, y + 3, size - 3, size - 4, "g").dot(x - 3, y + 4, "l")
    return cel


def _pine() -> Cel:
    cel = Cel().box(-1, -5, 0, 2, "B")
    for y, half in [(-1, 9), (5, 7), (11, 5)]:
        cel.polygon("D", -half, y, -1, y + 11, 0, y + 11, half - 1, y)
        cel.polygon("G", -half + 1, y + 1, -1, y + 11, 1, y + 2).line(
            "g", -half + 2, y + 2, -2, y + 8
        )
    return cel


def _rock() -> Cel:
    cel = Cel().polygon("S", -7, -5, -6, 2, -2, 6, 3, 5, 6, -1, 6, -5, 0, -6)
    cel.polygon("s", -7, -3, -6, 2, -2, 6, 3, 5, 2, 0).polygon("i", -5, 2, -2, 5, 1, 4, -2, 2)
    return cel.stamp(".gg. gGgg", 4, -6)


def _bridge() -> Cel:
    cel = Cel().box(-9, -8, 8, 7, "B")
    for x in range(-8, 8, 4):
        cel.box(x, -6, x + 2, 6, "b").box(x, 1 - x % 3, x, 6, "t")
    for y in (-7, 7):
        cel.box(-9, y - 1, 8, y - 1, "k").box(-9, y, 8, y + 1, "t")
        cel.box(-9, y - 2, -8, y + 3, "B").box(7, y - 2, 8, y + 3, "B")
    return cel
