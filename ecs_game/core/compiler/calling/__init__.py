"""Running a compiled function in a world: as Python, and as machine code once that pays."""
