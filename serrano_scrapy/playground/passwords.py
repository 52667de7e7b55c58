"""Keeps what is typed into password fields as arguments, and out of the text."""

from itertools import count

from serrano_scrapy.state.secrets import Secrets


class Passwords(Secrets):
    def __init__(self) -> None:
        super().__init__()
        self.typed: set[str] = set()
        self._arguments: dict[str, str] = {}

    def adopt(self, arguments: dict[str, str]) -> None:
        """`keep` adds to these."""
        self._arguments = arguments
        self.values |= {f"argument {name}": value for name, value in arguments.items()}

    def typed_as_password(self, typed: str) -> None:
        if typed:
            self.typed.add(typed)
        super().typed_as_password(typed)

    def keep(self, password: str, text: str) -> str:
        """Gives the template that stands for `password` in `text`."""
        names = ("password" + str(n) * (n > 1) for n in count(1))
        name = next(name for name in names if self._arguments.get(name) == password or f"{{{{{name}}}}}" not in text)
        self._arguments[name] = password
        self.add(f"argument {name}", password, secret=True)
        self.typed_as_password(password)
        return f"{{{{{name}}}}}"
