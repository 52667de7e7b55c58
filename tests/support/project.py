"""A Scrapy project in a temporary folder, run as a user runs it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.forked import run_scrapy

REPOSITORY = Path(__file__).parents[2]
NO_BROWSER = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": "/no/browser/here"}}
SETTINGS = """
ADDONS = {"serrano_scrapy.Addon": 500}
SPIDER_MODULES = ["own"]
LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
"""


def in_any_order(items):
    return sorted(json.dumps(item, sort_keys=True, ensure_ascii=False) for item in items)


@dataclass
class Result:
    status: int
    output: str
    items: list

    @property
    def tail(self):
        lines = [
            line
            for line in self.output.splitlines()
            if " INFO: " not in line and line[:2] not in (" '", "['", "[<", " <", "{'")
        ]
        return "\n".join(lines)[-3000:]

    def expect(self, items, status=0):
        assert in_any_order(self.items) == in_any_order(items), self.tail
        assert self.status == status, self.tail
        return self

    def says(self, *words):
        assert "Traceback" not in self.output, self.tail
        assert not [word for word in words if word not in self.output], self.tail
        return self


class Project:
    def __init__(self, root):
        self.root = root
        self.write("scrapy.cfg", "[settings]\ndefault = own.settings\n")
        self.write("own/__init__.py", "")
        self.write("own/settings.py", SETTINGS)
        (root / "wrappers").mkdir()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def words(self, spider, feed="items.jsonl", flag="-O", settings=None, **arguments):
        """What follows `scrapy` for a crawl."""
        words = ["crawl", spider, flag, feed]
        for option, values in ("-a", arguments), ("-s", settings or {}):
            for name, value in values.items():
                words += [option, f"{name}={json.dumps(value) if isinstance(value, dict) else value}"]
        return words

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True, **options}
        command = [sys.executable, "-m", "scrapy", *words]
        return subprocess.Popen(command, cwd=self.root, text=True, errors="replace", **options)

    def scrapy(self, *words, timeout=90, **options):
        """With `options` for Popen, it starts from nothing."""
        if not options:
            return Result(*run_scrapy(words, self.root, timeout), self.items())
        with self.start(*words, **options) as process:
            try:
                output = process.communicate(timeout=timeout)[0]
            finally:
                process.kill()
        return Result(process.returncode, output, self.items())

    def items(self, feed="items.jsonl"):
        path = self.root / feed
        return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []

    def crawl(self, spider, **more):
        return self.scrapy(*self.words(spider, **more))

    def run(self, start, main, settings=None, arguments=None, root="", **services):
        """Runs a script whose first service, Main, has the steps `main` from line 2 on."""
        self.script(main, root, **services)
        return self.crawl("test", settings=settings, start=start, **arguments or {})

    def script(self, main, root="", **services):
        others = "".join(f"\n<SERVICE name='{name}'>{steps}</SERVICE>" for name, steps in services.items())
        head = f"<BODED {root}><INIT url='{{{{start}}}}' service='Main'/><SERVICE name='Main'>\n"
        return self.write("wrappers/test.xml", f"{head}{main}</SERVICE>{others}</BODED>")


SAVE = "<VAR name='out' css='#out' take='first'/><BODEDLET code='save'/>"


def saved(*texts):
    """The items that SAVE gives."""
    return [{"out": str(text)} for text in texts]


def click_each(css, service="Leaf"):
    return f"<FOREACH css='{css}'><EVENT service='{service}' xpath='.'/></FOREACH>"
