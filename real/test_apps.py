"""Applications from PyPI whose content travels over a live connection. Each row must come under its own label."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from real.apps.library import GENRES, titles

STREAMLIT = "--server.address 127.0.0.1 --server.headless true --browser.gatherUsageStats false --server.port"
# How each is started, before its port, and its choices.
APPS = {
    "streamlit": (f"-m streamlit run with_streamlit.py {STREAMLIT}", "[role=radiogroup] label"),
    "nicegui": ("with_nicegui.py", "[role=radio]"),
    "gradio": ("with_gradio.py", "fieldset label"),
}


@contextmanager
def running(command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    environment = {"PATH": os.environ["PATH"]}  # NiceGUI changes its ways if it sees pytest's variables
    with subprocess.Popen([*command, str(address[1])], cwd=Path(__file__).with_name("apps"), env=environment) as server:
        try:
            while not is_listening(address):
                assert server.poll() is None, "the application did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.terminate()


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


@pytest.mark.parametrize("name", APPS)
def test_each_choice_gives_its_own_rows(project, python, name):
    words, choice = APPS[name]
    steps = f"<FOREACH css='{choice}'><VAR name='genre' xpath='string(.)'/><EVENT service='List' xpath='.'/></FOREACH>"
    with running([python, *words.split()]) as url:
        result = project.run(url, steps, List="<VAR name='title' css='li'/><BODEDLET code='rows'/>")
    result.expect([{"genre": genre, "title": title} for genre in GENRES for title in titles(genre)])
