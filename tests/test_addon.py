"""What the add-on changes in a project, and that it changes no more."""

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from serrano_scrapy import Addon


def applied(**own):
    settings = Settings(own)
    before = settings.copy_to_dict()
    Addon.update_pre_crawler_settings(settings)
    Addon().update_settings(settings)
    return {name: value for name, value in settings.copy_to_dict().items() if value != before.get(name)}


def test_exactly_these_settings_change():
    assert sorted(applied()) == [
        "DOWNLOADER_MIDDLEWARES",
        "DOWNLOAD_SLOTS",
        "ITEM_PIPELINES",
        "SERRANO_PROJECT_SPIDER_LOADER_CLASS",
        "SPIDER_LOADER_CLASS",
    ]


def test_the_projects_own_choices_are_kept():
    pipeline = "serrano_scrapy.plugin.pipeline.SerranoPipeline"
    changed = applied(
        ITEM_PIPELINES={pipeline: 400},
        DOWNLOAD_SLOTS={"a": {"delay": 1}},
        SPIDER_LOADER_CLASS="scrapy.spiderloader.DummySpiderLoader",
    )
    assert "ITEM_PIPELINES" not in changed
    assert changed["DOWNLOAD_SLOTS"]["a"] == {"delay": 1}
    loader = load_object(changed["SPIDER_LOADER_CLASS"]).from_settings(
        Settings(changed | {"SERRANO_WRAPPERS_DIR": "none"})
    )
    assert loader.list() == ["boded", "serrano"]
