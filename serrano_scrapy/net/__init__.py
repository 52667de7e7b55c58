"""Sends the requests of pages, with and without a browser, through Scrapy's downloader."""
