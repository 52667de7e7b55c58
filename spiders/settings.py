BOT_NAME = "serrano_example"
SPIDER_MODULES = ["spiders"]
ADDONS = {"serrano_scrapy.Addon": 500}

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
EXTENSIONS = {"scrapy.extensions.telnet.TelnetConsole": None, "scrapy.extensions.remote_control.RemoteControl": None}
