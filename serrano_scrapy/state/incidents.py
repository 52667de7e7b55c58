"""What befell a branch on its way, beside its results. It is noted only for a trace."""

from collections import Counter
from enum import Enum

MAX_INCIDENTS = 10  # of one kind in one branch
MAX_LENGTH = 4000  # far more than is shown, so that no secret in the shown part is cut in two


class Incident(Enum):
    SCRIPT_ERROR = "uncaught script error"
    FAILED_REQUEST = "failed request"
    SECOND_LOOK = "second look"
    LOGIN = "login"
    SECOND_TRY = "second try"
    OWN_SESSION = "live session loaded anew"
    TRIED_LINK = "link tried"


class Incidents:
    def __init__(self) -> None:
        self.counts: Counter[Incident] = Counter()
        self.texts: dict[Incident, Counter[str]] = {}
        self.used_browser = False

    def note(self, kind: Incident, text: str) -> None:
        self.counts[kind] += 1
        texts, text = self.texts.setdefault(kind, Counter()), text[:MAX_LENGTH]
        if text in texts or len(texts) < MAX_INCIDENTS:
            texts[text] += 1
