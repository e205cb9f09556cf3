"""Running a `Program`: its machine code, its frame, and when to use them in place of Python."""
