"""Makes the defence's art and sounds: `python -m art.defence`."""

from pathlib import Path

from art.defence import bits, buildings, creatures, ground, sounds
from art.defence.brush import save_sheet


def make(folder: Path) -> None:
    (art := folder / "art").mkdir(exist_ok=True)
    save_sheet(art / "things.json", creatures.animations() | buildings.animations())
    save_sheet(art / "bits.json", bits.animations())
    ground.sheet().save(art / "ground.png")
    bits.logo().save(art / "logo.png")
    sounds.write(folder / "sounds")
