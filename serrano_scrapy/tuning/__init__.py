"""`scrapy wrappers tune`: tries cheaper forms of a script on a sample, and keeps those that give the same items."""
