"""Where a replica's replies come from."""

from typing import NamedTuple

from serrano_scrapy.replay.assets import Assets
from serrano_scrapy.state.trail import Store
from serrano_scrapy.web.http import Network


class Sources(NamedTuple):
    network: Network
    assets: Assets
    store: Store
