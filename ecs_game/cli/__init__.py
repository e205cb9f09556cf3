"""The `ecs-game` command."""

# For the engine's own use: none of this is public.
__all__: list[str] = []


def main() -> None:
    from ecs_game.cli import app  # Not above: a built game uses this package, and has no Typer.

    app.main()
