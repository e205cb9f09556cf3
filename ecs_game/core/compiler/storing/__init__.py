"""Whole programs on disk, so that a later process need not work out their types again."""
