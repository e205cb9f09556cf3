from pathlib import Path

from ecs_game.demos.defence.workshop import make

if __name__ == "__main__":
    make(Path(__file__).parents[1])
