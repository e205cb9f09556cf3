"""From a function to its steps, before any type is known, and from steps back to Python."""
