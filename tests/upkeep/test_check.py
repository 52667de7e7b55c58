import json

import pytest
from lxml import etree

from serrano_scrapy.schemas import schema_files
from tests.support.project import REPOSITORY
from tests.upkeep.shop import SCRIPT

FAULTY = """<BODED>
<INIT url="{{start}}" service="Main"/>
<SERVICE name="Main" render="sometimes">
  <FOREACH from="//a[">
    <VAR name="a" ccs="b"/>
    <EVENT service="Mian" xpath="."/>
  </FOREACH>
  <VARS/>
  <SCRAPE wrapper="bad"/>
</SERVICE>
</BODED>"""
ROUTED = {"domain": "shop.example", "rules": {"scraping": {"result": {"a": ["=a"]}}}}


def test_every_fault_of_every_file_has_its_line(project, wrappers):
    project.write("wrappers/faulty.xml", FAULTY)
    project.write("wrappers/good.xml", SCRIPT)
    project.write("wrappers/local.xml", SCRIPT.replace("{{start}}", "missing.html"))
    project.write("wrappers/bad.json", '{"result":\n{"a": ["!nonsense"]}}')
    project.write("wrappers/binary.json", b"\xff\x00\xfe")
    for name in ("one", "two"):
        project.write(f"wrappers/{name}.json", ROUTED)
    *faults, total = (
        wrappers("check", status=1).says("did you mean 'Main'", "one.json:1 has the same").output.splitlines()
    )
    places = ["bad.json:2", "binary.json:1", *(f"faulty.xml:{n}" for n in (3, 4, 5, 6, 8)), "local.xml:2", "two.json:1"]
    assert [fault.partition(": ")[0] for fault in faults] == [f"wrappers/{place}" for place in places]
    assert total == "7 files checked, 9 faults"
    wrappers("check", "good", "wrappers/good.xml")
    wrappers("check", "god.xml", "one", status=1).says("did you mean 'good.xml'", "two.json:1")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["chek"], 2, "did you mean 'check'"),
        (["check", "--live"], 2, "--live does not go with check"),
        (["record", "x", "--pages", "0"], 2, "1 or more"),
        (["test", "--fix"], 2, "needs --live"),
        (["test"], 1, "there is no fixture"),
    ],
)
def test_wrong_use(wrappers, words, status, message):
    wrappers(*words, status=status).says(message)


def test_the_shipped_schemas_are_current():
    for name, text in schema_files().items():
        shipped = (REPOSITORY / "serrano_scrapy/schemas" / name).read_text()
        assert shipped == text, "run: scrapy wrappers schema serrano_scrapy/schemas"
    assert json.loads(schema_files()["serrano.schema.json"])["title"]


@pytest.mark.parametrize(
    ("old", "new", "is_valid"),
    [
        ("", "", True),
        ("<BODEDLET", "<DO css='a' repeat='true' max='3'><WAIT css='b' timeout='1.5'/></DO><BODEDLET", True),
        ('take="first"', 'take="second"', False),
        ('code="save"', "", False),
        ("<BODEDLET", "<INIT url='a' service='b'/><BODEDLET", False),
        ("css=", "ccs=", False),
    ],
)
def test_the_xml_schema(old, new, is_valid):
    schema = etree.XMLSchema(etree.fromstring(schema_files()["boded.xsd"]))
    assert schema.validate(etree.fromstring(SCRIPT.replace(old, new))) is is_valid
