"""The file that ONCHANGE gives to a file field."""

import mimetypes
from base64 import b64encode
from pathlib import Path

from serrano_scrapy.dom.forms import input_type
from serrano_scrapy.dom.page import Element
from serrano_scrapy.state.event import Upload

MAX_UPLOAD_MB = 16

_NO_FIELDS = {"hidden", "button", "submit", "reset", "image"}


def takes_file(element: Element) -> bool:
    """Whether it is a file field, the label of one, or a component with no other kind of field."""
    if element.tag == "label" and (name := element.get("for")):
        inputs = element.getroottree().getroot().iter("input")
        element = next((each for each in inputs if each.get("id") == name), element)
    kinds = {input_type(each) for each in element.iter("input")} - _NO_FIELDS
    return kinds == {"file"} and not element.xpath(".//textarea | .//select | .//*[@contenteditable]")


def read_upload(path: Path) -> Upload:
    """Raises ValueError with the cause."""
    try:
        status = path.stat()
        if status.st_size > MAX_UPLOAD_MB << 20:
            raise ValueError(f"{path.name} is larger than {MAX_UPLOAD_MB} MB, which is the limit for an upload")
        body = b64encode(path.read_bytes()).decode()
    except OSError as error:
        raise ValueError(f"cannot read {path.name}: {error.strerror}") from None
    media_type = mimetypes.guess_file_type(path)[0] or ""
    return {"name": path.name, "type": media_type, "modified": int(status.st_mtime * 1000), "body": body}
