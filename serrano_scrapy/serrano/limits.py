"""The limits on a wrapper and on what it may build, and the error that fails one field."""

MAX_FILE_CHARACTERS = 10_000_000
MAX_NESTING = 64
MAX_DIRECTIVE_DEPTH = 20

MAX_TEXT = 20_000_000
MAX_ITEMS = 1_000_000
MAX_INSERTED = 5_000_000
# The totals are in characters. An item of a list takes as much memory as several.
ITEM_SIZE = 16
MAX_BUILT = 200_000_000
MAX_OUTPUT = 200_000_000
# Smaller values are not counted: it is quicker, and a refused field leaves room for the others.
SMALL = 1000

REGEXP_SECONDS = 2.0
REGEXP_BYTES = 256 * 2**20


class Failure(Exception):
    """A directive cannot give a value on this page."""

    command: str | None = None

    def __str__(self) -> str:
        return f"!{self.command}: {self.args[0]}" if self.command else str(self.args[0])


def check_text(length: float) -> None:
    if length > MAX_TEXT:
        raise Failure(f"the text would be over the limit of {MAX_TEXT:,} characters")


def check_items(count: float) -> None:
    if count > MAX_ITEMS:
        raise Failure(f"the array would be over the limit of {MAX_ITEMS:,} items")
