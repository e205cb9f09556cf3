"""Demo scenes, and the plugins that only they use."""
