"""Entities, components, events and the schedule. Nothing here knows any game."""
