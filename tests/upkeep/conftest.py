import pytest

from tests.upkeep.shop import SCRIPT, Shop


@pytest.fixture
def wrappers(project):
    """Runs `scrapy wrappers`, and checks the exit status."""

    def run(*words, status=0, **options):
        result = project.scrapy("wrappers", *words, **options).says()
        assert result.status == status, result.output
        return result

    return run


@pytest.fixture
def shop(project, site, wrappers):
    """A server whose shop has been recorded with wrappers/shop.xml."""
    server = site(Shop())
    project.write("wrappers/shop.xml", SCRIPT)
    wrappers("record", "shop", "-a", f"start={server.url}/").says("Recorded 30 items from 7 pages")
    return server


@pytest.fixture
def edit(project):
    def edit(name, old, new):
        path = project.root / "wrappers" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return edit
