"""What moves a world on: plugins, the schedule, events and random streams."""
