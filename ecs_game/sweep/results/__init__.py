"""What a sweep found: its files, totals, table and plot."""
