"""`scrapy list`, with the spiders that add-ons bring. Scrapy's own does not ask add-ons for their settings."""

from argparse import Namespace

from scrapy.addons import AddonManager
from scrapy.commands import list as scrapy_list


class Command(scrapy_list.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        assert self.settings is not None
        AddonManager.load_pre_crawler_settings(self.settings)
        super().run(args, opts)
