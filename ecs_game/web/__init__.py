"""`ecs-game serve`: each move is a URI. It needs the extra `web`; its interface is HTTP."""
