"""What the user has written: settings, scripts, wrappers and lists of URLs."""
