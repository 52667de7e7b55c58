"""Crawlers written by hand for each site, as a competent user of each library would write them."""
