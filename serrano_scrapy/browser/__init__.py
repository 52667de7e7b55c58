"""Chromium, its kept tabs, and the script that runs in each of their documents."""
