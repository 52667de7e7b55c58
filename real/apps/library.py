"""What each application shows, after a moment's work."""

import time

GENRES = ["verse", "prose", "drama", "essay"]


def titles(genre: str) -> list[str]:
    time.sleep(0.4)
    return [f"{genre} {number}" for number in range(3)]
