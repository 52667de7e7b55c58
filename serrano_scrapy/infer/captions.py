"""What a page calls a value: the label before it, or the words beside it."""

from serrano_scrapy.dom.css_tree import previous_element
from serrano_scrapy.dom.page import Element
from serrano_scrapy.dom.tables import is_cell
from serrano_scrapy.dom.text import squash, text_of

_LONGEST = 40  # characters


def label_of(value: Element) -> Element | None:
    """The element just before the value, if that says what the value is."""
    label = previous_element(value)
    if label is None or not 0 < len(text := text_of(label)) <= _LONGEST:
        return None
    if is_cell(value) and next(value.itersiblings("td"), None) is not None and label.tag == "th":
        return None  # It heads a row of values.
    return label if label.tag in ("dt", "th", "label") or text.endswith(":") else None


def caption_of(box: Element) -> str | None:
    """The label before a value, or the first words of a box that holds more."""
    if (label := label_of(box)) is not None:
        return text_of(label)
    texts = [text for piece in box.itertext() if (text := squash(str(piece)))]
    words = (text for text in texts if not any(map(str.isdigit, text)) and len(text) <= _LONGEST)
    return next(words, None) if len(texts) > 1 else None
