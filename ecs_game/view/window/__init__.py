"""The engine's own window: its loop, and what it does with input and passing time."""
