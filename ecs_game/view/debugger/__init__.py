"""What is laid over a world to look into it: the status line, panels and the chart."""
