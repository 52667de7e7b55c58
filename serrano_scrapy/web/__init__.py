"""Requests, replies and documents as values, apart from who sends them."""
