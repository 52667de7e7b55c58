"""Where a job's branches, items and recorded replies are kept: in memory, in SQLite or on Redis."""
