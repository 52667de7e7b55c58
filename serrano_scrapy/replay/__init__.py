"""Replay state as plain data: what a branch needs to get its page back, on any tab or machine."""
