"""Scrapy commands. Every `scrapy` call imports the entry points, so they import little until they run."""
