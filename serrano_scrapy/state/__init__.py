"""What a branch stands on, as plain data: its event, its trail and its secrets."""
