"""The one reader of the lists that users give: for FOREACH's `file` and for `-a urls`."""
