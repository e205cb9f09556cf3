"""Setting a world up again: as a fork, or with newer code. Nothing here is public."""
