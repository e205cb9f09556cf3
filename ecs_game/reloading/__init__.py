"""Setting a world up again, as a fork or with newer code, and noticing when to. Not public."""
