import pytest

from tests.support.project import REPOSITORY, SETTINGS
from tests.test_docs import BLOCK


@pytest.fixture
def follow_recipe(project):
    """Writes the files of one section of docs/packages.md into the project."""

    def follow(heading, shop_url=""):
        page = (REPOSITORY / "docs/packages.md").read_text(encoding="utf-8")
        section = page.split(f"\n## {heading}\n")[1].partition("\n## ")[0]
        for _, name, text in BLOCK.findall(section):
            if name == "settings.py":
                project.write("own/settings.py", SETTINGS + text)
            elif name:
                project.write(name, text.replace("https://shop.example", shop_url))

    return follow
