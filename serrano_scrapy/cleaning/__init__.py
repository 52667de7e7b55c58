"""Turns what a page says into clean values, for both languages."""
