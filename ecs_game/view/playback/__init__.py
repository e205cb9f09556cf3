"""Time in the view: the pace of a run, its history, and the input that each tick gets."""
