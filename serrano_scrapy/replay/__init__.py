"""Records a tab's traffic, and brings another tab to the same state from the record."""
