"""Adds `boded`, `serrano` and the scripts in the wrappers folder to the project's own spiders."""

from typing import Self

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from serrano_scrapy.plugin.addon import PROJECT_LOADER
from serrano_scrapy.project.files import files_in, wrappers_folder

GENERIC = {
    "boded": "serrano_scrapy.spiders.boded.BodedSpider",
    "serrano": "serrano_scrapy.spiders.serrano.SerranoSpider",
}


class SpiderLoader:
    """Scripts are read only when they are run, so a broken one stops no other spider."""

    def __init__(self, settings: BaseSettings) -> None:
        self._own = load_object(settings[PROJECT_LOADER]).from_settings(settings)
        self._scripts = {path.stem: path for path in files_in(wrappers_folder(settings), ".xml")}

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(settings)

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in self._own.list() or spider_name not in (*GENERIC, *self._scripts):
            return self._own.load(spider_name)
        if spider_name in GENERIC:
            return load_object(GENERIC[spider_name])
        attributes = {"name": spider_name, "script": str(self._scripts[spider_name])}
        return type("BodedSpider", (load_object(GENERIC["boded"]),), attributes)

    def find_by_request(self, request: Request) -> list[str]:
        return self._own.find_by_request(request)

    def list(self) -> list[str]:
        return [*dict.fromkeys([*self._own.list(), *GENERIC, *self._scripts])]
