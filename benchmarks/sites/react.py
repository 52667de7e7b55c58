"""The tests' React shop: list pages, and a lazily loaded detail page for each product."""

from dataclasses import dataclass

from benchmarks.sites.base import Item, Site
from tests.frameworks.bundle import bundled
from tests.frameworks.shop import Shop
from tests.support.server import Answer, Asked


@dataclass
class ReactShop(Site):
    products: int

    def __post_init__(self) -> None:
        self._shop = Shop(bundled(), "react", self.products, self.seed)

    @property
    def label(self) -> str:
        return f"{self.products:,} products"

    def items(self) -> list[Item]:
        return [{"name": product["name"], "price": product["price"]} for product in self._shop.products]

    def __call__(self, asked: Asked) -> Answer | None:
        return self._shop(asked)
