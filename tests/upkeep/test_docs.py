"""Runs the examples of docs/upkeep.md in order. In their output, ... stands for any text."""

import json
import os
import re
import shutil
import subprocess
import sys

import jsonschema
from lxml import etree

from serrano_scrapy.schemas import schema_files
from tests.support.project import REPOSITORY

PAGE = (REPOSITORY / "docs/upkeep.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_commands(project):
    shutil.copy(REPOSITORY / "wrappers/bib.xml", project.root / "wrappers")
    shutil.copytree(REPOSITORY / "wrappers/bib", project.root / "wrappers/bib")
    env = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    for example in "".join(blocks("console")).split("$ ")[1:]:
        command, _, expected = example.partition("\n")
        done = subprocess.run(
            command, shell=True, cwd=project.root, env=env, capture_output=True, text=True, timeout=90
        )
        output = done.stdout + done.stderr
        assert re.fullmatch(".*".join(map(re.escape, expected.split("..."))), output, re.DOTALL), f"{command}\n{output}"


def test_the_files_that_name_a_schema(project, wrappers):
    (script,), (wrapper,), schemas = blocks("xml"), blocks("json"), schema_files()
    project.write("wrappers/a.xml", script)
    project.write("wrappers/b.json", wrapper)
    wrappers("check").says("2 files checked")
    etree.XMLSchema(etree.fromstring(schemas["boded.xsd"])).assertValid(etree.fromstring(script))
    jsonschema.validate(json.loads(wrapper), json.loads(schemas["serrano.schema.json"]))
