"""`scrapy wrappers play`: a web page on loopback for writing scripts and wrappers by pointing and clicking."""
