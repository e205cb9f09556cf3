"""A module for each library, whose `Simulation` does the workloads as its manual recommends."""
