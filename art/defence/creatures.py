"""The foes and the hero. All face right."""

from art.defence.brush import Cel, Strip

GOBLIN = """
    g...llll...g.
    gg.llllll.gg.
    .ggllrllrgg..
    ..glllllll...
    ...glwkwl...i
    ....BbbB....i
    ...gBbbbgg.BB
    ...gBttB..gg.
    ....BBBB.....
"""
WOLF = """
    ..........S.S...
    ..........sSs...
    i.....SSSSssss..
    si..SSsssssrsssk
    .sSSssssssssiiii
    ..SssssssssiiwR.
    ...Sssiiiisii...
    ...SsS...SsS....
"""
ORC = """
    ..w......w....
    ..w.iiis.w....
    ..wiiissSw....
    ...issssS.....
    ...sGrGrG.....
    ...sgwgwg.iis.
    .iisSSSSSiRRRs
    .issiissSiRyRs
    .GSsissSSiRRRs
    .gSsssSSS.iRs.
    ...BByBB...s..
    ...SSSSSS.....
"""
SHAMAN = """
    ...r.y.r...l.
    ...rryrr..lwl
    ...pppppp..l.
    ..ppwwwwp..b.
    ..ppwkwkp..b.
    ..Ppwwwwp..b.
    ..PppwkwP..b.
    ..PPppppppgg.
    ..PppyppP..b.
    .PPppyppP..b.
    .PPPPPPPPP.b.
"""
OGRE = """
    ........y..y..y.........
    ........yyyyyyy.....bb..
    ........YYrYrYY....bbbbi
    .......Rrrrrrrrr..ibbbB.
    .......Rrrkkrkkr...bbbB.
    .......Rrrywrywr...bbbBi
    ...sss.Rrrrrrrrr..ibbBB.
    ..siissRrwkkkkwr...bbB..
    .ssisssRRwrrrrwRrr..bB..
    .SssssSrRRRRRRRrrrr.bB..
    .RSSSSrrBrrrrrrrRrrrrrr.
    .Rrrr.RrrBoooorrRRrrrrr.
    .Rrrr.RrroBoooorR..RRR..
    .Rrrr.RrrooBooorR...B...
    .rrrr.RrroooBoorR.......
    .RrrR.RRrroooBrRR.......
    ..RR..BBBBByyBBBB.......
    ......bbbbbYYbbbb.......
    ......bBbbBbbBbbB.......
"""
KNIGHT = """
    ..rrr.....
    .rrRrr....
    rr.iiii...
    r.iwiiis..
    ..iikkkk..
    ..isfkfk..
    .U.ssss...
    Uuiiuuis..
    UuisuyuS..
    UuiSuyuS..
    UU.YYyY...
    U..uuuu...
"""
_STRIDES = [(2, 0), (0, 1), (-2, 0), (0, 1)]
"""How far the first leg is forward, and how high the body bobs."""
_SWORDS = [(5, 5, 7, 12), (2, 7, -2, 15), (5, 6, 12, 11), (5, 3, 13, 2), (5, 2, 11, -2)]


def animations() -> dict[str, Strip]:
    return {
        "goblin": Strip([_walker(GOBLIN, "G", *each).outlined(5) for each in _STRIDES]),
        "wolf": Strip([_walker(WOLF, "S", *each, hips=4).outlined(7) for each in _STRIDES], 80),
        "orc": Strip([_walker(ORC, "Z", *each).outlined(6) for each in _STRIDES], 160),
        "shaman": Strip([_walker(SHAMAN, "G", *each).outlined(5) for each in _STRIDES], 150),
        "ogre": Strip([_walker(OGRE, "R", *each, 3, 4).outlined(11) for each in _STRIDES], 220),
        "bat": Strip([_bat(wing).outlined(4) for wing in (5, 1, -4, 0)], 80),
        "slime": Strip([_slime(7, squash).outlined(7) for squash in (1, 0, -1, 0)], 150),
        "slimelet": Strip([_slime(4, squash).outlined(4) for squash in (1, 0, -1, 0)], 90),
        "hero": Strip([_hero(0, bob, _SWORDS[0]).outlined(6) for bob in (0, 1)], 450),
        "hero walks": Strip([_hero(*each, _SWORDS[0]).outlined(6) for each in _STRIDES], 100),
        "hero strikes": Strip([_hero(1, 0, sword).outlined(6) for sword in _SWORDS[1:]], 70),
    }


def _walker(body: str, legs: str, stride: int, bob: int, hips: int = 2, thick: int = 2) -> Cel:
    cel = Cel()
    for x in (-hips - 1 + stride // 2, hips - 1 - stride // 2):
        cel.box(x - thick // 2 + 1, -3, x + thick // 2, 2, legs)
    return cel.stamp(body, 0, bob - 1 + thick // 4)


def _hero(stride: int, bob: int, sword: tuple[int, int, int, int]) -> Cel:
    cel, (x, y, to_x, to_y) = _walker(KNIGHT, "S", stride, bob), sword
    cel.line("i", x - 1, y + bob, to_x - 1, to_y + bob).line("w", x, y + bob, to_x, to_y + bob)
    return cel.box(x - 2, y - 1 + bob, x, y + bob, "y")


def _bat(wing: int) -> Cel:
    cel, y = Cel(), 11 - wing // 3
    for side in (-1, 1):
        tips = (side * 4, y + 2 + wing / 2, side * 9, y + wing, side * 6, y - 2 + wing / 2)
        cel.polygon("P", 0, y + 1, *tips, side * 2, y - 2).line("p", 0, y + 1, *tips[:4])
    return cel.stamp("p...p ppppp pypyp ppppp PwPwP .PPP.", 0, y - 2)


def _slime(size: int, squash: int) -> Cel:
    across, up = size + squash, size - 1 - squash
    y = up - 4 + (2 if squash < 0 else 0)
    cel = Cel().oval(0, y, across, up, "Y").oval(0, y + 1, across - 1, up - 1, "y")
    cel.box(-size // 2, y + up // 2, -size // 2 + 1, y + up // 2, "w")
    return cel.box(0, y, 0, y + 1, "k").box(size // 2, y, size // 2, y + 1, "k")
