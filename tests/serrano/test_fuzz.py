"""Any input gives a result or a WrapperError."""

import json
import random
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.serrano import WrapperError, command_table, load_wrapper, scrape
from serrano_scrapy.serrano.members import METHOD_NAMES, PROPERTIES
from tests.serrano.support import URL, page

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
KEYS = "result each temp wait name millis actions waitActionsLoop required scraping domain rules path regexp".split()  # noqa: SIM905
WORDS = st.sampled_from([*KEYS, "=a", ">$b", "!trim", ">!if", "!apply", "!regexp", "find", "*", "{{a}}"])
DATA = st.recursive(
    WORDS | st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=10,
)
OPERANDS = [
    *(None, True, 0, -1, 2.5, 10**400, 1e308, "", "a", "li", "(", "\0\ud800", "<tr>", "inner", "after", "9pm", ".."),
    *([], [[]], ["1pm", 2], [None, {}], {}, {"a": [1]}, ["$li"], ["$nav"], ["~:input"], ["$html"], ["$select"]),
    *(["!first", ["$a"]], ["!getVal", "k"], ["!/", 0, 0], ["!/", 1, 0], ["!date", 0], ["!date", "?"], ["!document"]),
    *(["!regexp", "a", "g"], ["!window"], ["!remove", ["$em"]]),
]


@quick
@given(st.lists(st.sampled_from([*'{}[],:"\\\n/*1', '"result"', '"=a"', "//", "\ud800", "1e999"])).map("".join))
def test_any_text_loads_or_is_refused(text):
    try:
        load_wrapper(text, "w.json")
    except WrapperError as error:
        assert 1 <= error.line <= text.count("\n") + 1


@quick
@given(DATA)
def test_any_data_loads_or_is_refused(data):
    for wrapper in (data, {"result": data}, {"domain": "*", "rules": {"scraping": data}}):
        with suppress(WrapperError):
            load_wrapper(json.dumps(wrapper), "w.json").select(URL)


def test_any_operands_give_json():
    rng, shared = random.Random(1), page()
    steps = [
        [f"!{name}", *rng.choices(OPERANDS, k=rng.randint(each.least, each.most or each.least))]
        for name, each in command_table().items()
        for _ in range(20)
    ]
    subjects = ["abc", [2, 1], 2.5, ["$li"], ["~:input"], ["!date", 0], ["!regexp", "a"], *OPERANDS[-4:]]
    for name in [*METHOD_NAMES] * 4:
        for subject in subjects:
            arguments = [["!first", ["!concat", each]] for each in rng.choices(OPERANDS, k=rng.randint(0, 2))]
            steps.append(["!apply", subject, name, ["!interpretArray", arguments]])
    steps += [["!prop", each, name] for names in PROPERTIES.values() for name in names for each in subjects]
    for step in steps:
        with suppress(WrapperError):
            json.dumps(scrape(step, shared), allow_nan=False, ensure_ascii=False).encode()
