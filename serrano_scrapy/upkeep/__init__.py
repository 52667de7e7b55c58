"""Keeps wrappers working: checks, fixtures, comparison with the live site, and new selectors."""
