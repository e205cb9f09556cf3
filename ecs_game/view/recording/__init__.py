"""Screenshots, videos, and pictures for notebooks."""
