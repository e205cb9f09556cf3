"""Where entities live: the table, structural changes, queries, and the esper adapter."""
