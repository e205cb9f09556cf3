"""The built-in plugins, one a module. Use them by name: `world.use("combat")`."""
