"""What the add-on puts into a Scrapy project: the render middleware, the item pipeline, and their API."""
