"""What a component class is: its fields, batches, views and interned values."""
