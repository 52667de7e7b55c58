"""Runs a job: takes branches from the ledger, sends them through Scrapy, and commits what they give."""
