"""From steps to IR: following a function with the types of its values, and inlining its calls."""
