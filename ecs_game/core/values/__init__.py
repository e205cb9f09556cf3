"""State as inert data: snapshots, and their fingerprints."""
