"""The score along the top of the window, and the controls along the bottom."""

import math

from ecs_game import World
from ecs_game.components import Level, Pace, Timer, Weapon
from ecs_game.demos.defence import building, hero, waves
from ecs_game.demos.defence.effects import Headline
from ecs_game.demos.defence.looks import THINGS
from ecs_game.demos.defence.panels import AMBER, FAINT, GOLD, GREEN, PAPER, RED, SLATE, Pen
from ecs_game.demos.defence.things import Campaign, Career, Game, Hand, Invasion, Screen, Tower
from ecs_game.drawing import Canvas

_SHOP_WIDTH = 470


def draw(world: World, canvas: Canvas) -> None:
    if world[Game].screen is Screen.TITLE:
        return
    _draw_score(world, Pen(canvas, 1))
    pen = Pen(canvas, 0)
    pen.panel(-632, 6, 1264, 96)
    pointed, hand = _draw_shop(world, pen), world[Hand]
    if name := pointed or hand.tool:
        tower, weapon = building.blueprint(world, name)
        _draw_lines(pen, name.capitalize(), tower.about, _figures(weapon))
    elif hand.selected is not None and hand.selected in world:
        _draw_selected(world, pen, hand.selected)
    else:
        advice = "Click the field to send the hero, or a tower to improve it."
        _draw_lines(pen, "Hold the keep", "Pick a tower, and build it by the dotted way.", advice)
    _draw_hero(world, pen)
    _draw_next_wave(world, pen)
    for _, headline, timer in world.query(Headline, Timer):
        fading = min(8 * timer.progress, 3 * (1 - timer.progress), 1)
        Pen(canvas, 0.8).text(headline.text, 0, 0, 52, GOLD, opacity=fading)


def status(world: World) -> str:
    game = world[Game]
    return (
        f"wave {world[Invasion].wave}   lives {game.lives}   gold {game.gold}   kills {game.kills}"
    )


def _draw_score(world: World, pen: Pen) -> None:
    game, wave = world[Game], f"{world[Invasion].wave} / {len(world[Campaign].waves)}"
    pen.panel(-632, -52, 370, 44)
    for icon, text, x, colour in [
        ("heart", game.lives, -606, PAPER if game.lives > 5 else RED),
        ("coin", game.gold, -510, GOLD),
        ("skull", wave, -392, PAPER),
    ]:
        pen.image(icon, x, -30, 48)
        pen.text(str(text), x + 24, -30, 22, colour, "left")
    pen.panel(312, -52, 320, 44)
    pen.button("steward", (318, -47, 100, 34), "Auto (A)", AMBER if game.steward else SLATE)
    pen.button("fast", (422, -47, 100, 34), "Fast (F)", AMBER if world[Pace].speed > 1 else SLATE)
    pen.button("menu", (526, -47, 100, 34), "Menu")


def _draw_shop(world: World, pen: Pen) -> str:
    """Gives the name of the tower that the pointer is over."""
    pointed, shop = "", world[Campaign].shop
    for place, name in enumerate(shop):
        width, price = _SHOP_WIDTH / len(shop), building.blueprint(world, name)[0].price
        x, affordable = -624 + place * width, price <= world[Game].gold
        colour = AMBER if name == world[Hand].tool else SLATE
        if pen.button(f"buy {name}", (x, 14, width - 6, 80), colour=colour):
            pointed = name
        pen.image(f"{name} 1", x + width / 2 - 3, 52, 96, THINGS, affordable)
        pen.text(str(place + 1), x + 10, 83, 13, FAINT)
        pen.text(str(price), x + width / 2 - 3, 24, 15, GOLD if affordable else RED)
    return pointed


def _draw_lines(pen: Pen, heading: str, first: str, second: str = "") -> None:
    pen.text(heading, -142, 80, 18, GOLD, "left")
    pen.text(first, -142, 53, 14, FAINT, "left")
    pen.text(second, -142, 29, 14, FAINT, "left")


def _figures(weapon: Weapon | None) -> str:
    if weapon is None:
        return ""
    return f"{weapon.damage:.0f} damage every {weapon.cooldown:.1f} s, range {weapon.range:.1f}"


def _draw_selected(world: World, pen: Pen, tower: int) -> None:
    name, price = world.get(tower, Tower).name.capitalize(), building.upgrade_price(world, tower)
    weapon = world.get(tower, Weapon) if world.has(tower, Weapon) else None
    pen.button("sell", (70, 12, 150, 30), f"Sell: {building.refund(world, tower)} (X)")
    heading = f"{name}, level {world.get(tower, Level).value}" if weapon else name
    if weapon and price is not None:
        label, affordable = f"Upgrade: {price} (U)", price <= world[Game].gold
        if pen.button("upgrade", (-142, 12, 204, 30), label, GREEN, affordable):
            heading, weapon = f"{name}, at the next level", building.improved(weapon)
    _draw_lines(pen, heading, _figures(weapon))


def _draw_hero(world: World, pen: Pen) -> None:
    career = world[Career]
    wait = math.ceil(career.returns_in or career.stomps_in)
    pen.button("stomp", (288, 14, 130, 80), enabled=not wait)
    pen.image("hero", 312, 56, 96, THINGS, not career.returns_in)
    pen.text(f"Level {hero.level_of(career)}", 372, 66, 14)
    label = f"{'Back' if career.returns_in else 'Stomp'} in {wait}" if wait else "Stomp (Q)"
    pen.text(label, 353, 29, 15, FAINT if wait else GOLD)


def _draw_next_wave(world: World, pen: Pen) -> None:
    invasion, ready = world[Invasion], waves.can_call(world)
    pen.button("wave", (424, 14, 200, 80), colour=GREEN if ready else SLATE, enabled=ready)
    for coming in world[Campaign].waves[invasion.wave :][:1]:
        step = min(190 / max(len(coming), 1), 52)
        for place, (name, count) in enumerate(coming.items()):
            x = 524 + (place - (len(coming) - 1) / 2) * step
            pen.image(name, x, 56, 72 if name == "ogre" else 96, THINGS)
            pen.text(str(count), x + 12, 50, 12)
    if invasion.wave == len(world[Campaign].waves):
        pen.text("No more to come", 524, 54, 15, FAINT)
    elif not ready:
        pen.text("Next wave", 524, 27, 14, FAINT)
    else:
        call = f"Call for +{waves.reward_for_calling(world)}" if invasion.wave else "Begin"
        pen.text(f"{call} (Space)", 524, 27, 14)
