"""How reports write numbers and values."""

import json
from typing import Any

BRIEF = 80


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{round(number, 1):,.10g} {noun if number == 1 else plural or noun + 's'}"


def brief(value: Any, start: int = 0) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return "..." * bool(start) + text[start : start + BRIEF] + "..." * (len(text) > start + BRIEF)
