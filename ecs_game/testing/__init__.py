"""Help for testing plugins. The fixtures `world` and `scene` need no import."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecs_game.verify import assert_deterministic

__all__ = ["assert_deterministic"]

if not TYPE_CHECKING:
    # On first use: pytest loads this package in every project that has the engine installed.
    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ecs_game.verify import assert_deterministic

        return assert_deterministic
