"""Scripts that paint the demos' images and make their sounds. They are not installed."""
