"""The steps of a service. A new one is a class in this folder, and a name in the table below."""

from serrano_scrapy.boded.steps.base import Service, Step
from serrano_scrapy.boded.steps.blocks import Else, Frame, If
from serrano_scrapy.boded.steps.collecting import Collecting
from serrano_scrapy.boded.steps.emitting import Bodedlet, Scrape
from serrano_scrapy.boded.steps.events import Do, EventStep, Issuing, Wait
from serrano_scrapy.boded.steps.foreach import Foreach
from serrano_scrapy.boded.steps.login import LoginStep
from serrano_scrapy.boded.steps.reading import Var

__all__ = [
    "STEPS",
    "Bodedlet",
    "Collecting",
    "Do",
    "Else",
    "EventStep",
    "Foreach",
    "Frame",
    "If",
    "Issuing",
    "LoginStep",
    "Scrape",
    "Service",
    "Step",
    "Var",
    "Wait",
]

STEPS: dict[str, type[Step]] = {
    kind.tag: kind for kind in (Var, Foreach, If, Else, EventStep, Do, Wait, Frame, Bodedlet, Scrape)
}
