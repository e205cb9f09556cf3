from pathlib import Path

from art.defence import make

if __name__ == "__main__":
    make(Path(__file__).parents[2] / "demos" / "defence")
