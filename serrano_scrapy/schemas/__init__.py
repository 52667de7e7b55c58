"""The schemas for editors. `scrapy wrappers schema serrano_scrapy/schemas` brings the files here up to date."""

import json
from collections.abc import Mapping
from typing import Any

from serrano_scrapy.boded.schema import xml_schema
from serrano_scrapy.serrano import json_schema


def schema_files(commands: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Their texts, by name. `commands` is the SERRANO_COMMANDS setting."""
    return {"boded.xsd": xml_schema(), "serrano.schema.json": json.dumps(json_schema(commands)) + "\n"}
