"""Sites made from a seed. Each knows the items that a crawl of it must give."""
