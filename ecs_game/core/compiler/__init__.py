"""`@compiled`."""
