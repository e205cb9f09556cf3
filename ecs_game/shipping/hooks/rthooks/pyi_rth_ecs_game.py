"""Runs before the game: it keeps bytecode and machine code in the player's cache folder."""


def _use_the_players_cache() -> None:
    import os
    import sys

    import platformdirs

    # A one-file program is unpacked in a new folder each time, so no cache would be found again.
    if not os.path.basename(vars(sys)["_MEIPASS"]).startswith("_MEI"):
        home = os.environ.get("ECS_GAME_CACHE") or platformdirs.user_cache_dir("ecs-game", False)
        folder = os.path.join(home, os.path.splitext(os.path.basename(sys.executable))[0])
        sys.pycache_prefix, sys.dont_write_bytecode = os.path.abspath(folder), False


_use_the_players_cache()
del _use_the_players_cache
