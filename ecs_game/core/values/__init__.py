"""State as inert data: snapshots, their fingerprints, and the one walk over plain objects."""
