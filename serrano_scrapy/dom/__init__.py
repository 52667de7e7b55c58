"""The one tree, and the selectors on it, that both languages use."""
