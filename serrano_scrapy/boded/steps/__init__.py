"""The steps of a service. A new one is a class in this folder, and a name in the table below."""

from serrano_scrapy.boded.steps.base import Service, Step
from serrano_scrapy.boded.steps.blocks import Foreach, Frame
from serrano_scrapy.boded.steps.emitting import Bodedlet, Scrape
from serrano_scrapy.boded.steps.events import Do, EventStep, Issuing, Wait
from serrano_scrapy.boded.steps.reading import Var

__all__ = [
    "STEPS",
    "Bodedlet",
    "Do",
    "EventStep",
    "Foreach",
    "Frame",
    "Issuing",
    "Scrape",
    "Service",
    "Step",
    "Var",
    "Wait",
]

STEPS: dict[str, type[Step]] = {kind.tag: kind for kind in (Var, Foreach, EventStep, Do, Wait, Frame, Bodedlet, Scrape)}
