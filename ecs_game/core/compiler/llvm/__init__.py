"""From the IR to machine code, and its one cache."""
