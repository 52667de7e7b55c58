"""Applications from PyPI whose content travels over a live connection. Each row must come under its own label."""

from pathlib import Path

import pytest

from real.apps.library import GENRES, titles
from real.building import interpreter, running

FOLDER = Path(__file__).with_name("apps")
STREAMLIT = "--server.address 127.0.0.1 --server.headless true --browser.gatherUsageStats false --server.port"
# How each is started, before its port, and its choices.
APPS = {
    "streamlit": (f"-m streamlit run with_streamlit.py {STREAMLIT}", "[role=radiogroup] label"),
    "nicegui": ("with_nicegui.py", "[role=radio]"),
    "gradio": ("with_gradio.py", "fieldset label"),
}


@pytest.fixture(scope="module")
def python():
    return interpreter(FOLDER)


@pytest.mark.parametrize("name", APPS)
def test_each_choice_gives_its_own_rows(project, python, name):
    words, choice = APPS[name]
    steps = f"<FOREACH css='{choice}'><VAR name='genre' xpath='string(.)'/><EVENT service='List' xpath='.'/></FOREACH>"
    with running([python, *words.split()], FOLDER) as url:
        result = project.run(url, steps, List="<VAR name='title' css='li'/><BODEDLET code='rows'/>")
    result.expect([{"genre": genre, "title": title} for genre in GENRES for title in titles(genre)])
