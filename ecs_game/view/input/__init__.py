"""From the keyboard and the mouse to the window's commands and the world's events."""
