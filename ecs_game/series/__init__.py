"""A world's measures over time: reading them, writing them as CSV, and plotting them."""
