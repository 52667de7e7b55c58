"""`serrano_scrapy.run`: a crawl as an iterator of items."""
