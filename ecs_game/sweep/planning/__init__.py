"""What a sweep will run: its settings, and the code that they depend on."""
