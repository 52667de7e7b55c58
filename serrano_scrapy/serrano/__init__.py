"""The Serrano language: JSON that extracts and cleans data. It knows neither Scrapy nor a browser."""

from serrano_scrapy.errors import WrapperError
from serrano_scrapy.serrano.api import compile_unit, scrape, select_unit
from serrano_scrapy.serrano.compiler import UsedSelector
from serrano_scrapy.serrano.live import Live
from serrano_scrapy.serrano.own_commands import command, command_table
from serrano_scrapy.serrano.schema import json_schema
from serrano_scrapy.serrano.signature import Commands
from serrano_scrapy.serrano.unit import Record, Unit
from serrano_scrapy.serrano.wrapper import Wrapper, combine, load_wrapper

__all__ = [
    "Commands",
    "Live",
    "Record",
    "Unit",
    "UsedSelector",
    "Wrapper",
    "WrapperError",
    "combine",
    "command",
    "command_table",
    "compile_unit",
    "json_schema",
    "load_wrapper",
    "scrape",
    "select_unit",
]
