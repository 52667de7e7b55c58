BOT_NAME = "serrano_example"
SPIDER_MODULES = ["spiders"]
ADDONS = {"serrano_scrapy.Addon": 500}

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
