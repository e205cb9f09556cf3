"""Links between entities: friendships, roads, or who follows whom."""

from ecs_game.networks.network import Network

__all__ = ["Network"]
