"""Sliders: changing a model as it runs, and playing its past again under the new values."""
