"""Feed exports: CSV that loses no column, and feeds that hold each item of a durable job once."""
