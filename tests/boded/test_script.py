"""What a script is refused for."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.boded.attributes import declared
from serrano_scrapy.boded.inputs import Surroundings
from serrano_scrapy.boded.script import Script
from serrano_scrapy.boded.steps import STEPS
from serrano_scrapy.errors import ScriptError


def script(steps, environment=None):
    text = (
        f"<BODED><INIT url='{{{{start}}}}' service='Main'/><SERVICE name='Main'>"
        f"<BODEDLET code='save'/>\n{steps}</SERVICE></BODED>"
    )
    return Script(text, "s.xml", Surroundings({"start": "x"}, environment or {}, {"Lost": "no.such.module"}))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("<VARR name='a' xpath='.'/>", "did you mean 'VAR'"),
        ("<VAR name='a' xpth='.'/>", "did you mean 'xpath'"),
        ("<VAR xpath='.'/>", "needs name"),
        ("<VAR name='a'/>", "needs one of"),
        ("<VAR name='a' xpath='.' css='p'/>", "only one of"),
        ("<VAR name='a' xpath='//P['/>", "//P["),
        ("<VAR name='a' css='p:frist'/>", "frist"),
        ("<VAR name='a' xpath='$Start'/>", "did you mean 'start'"),
        ("<VAR name='a' response='('/>", "regular expression"),
        ("<VAR name='a' response='x' jmespath='a['/>", "JMESPath"),
        ("<VAR name='a' css='p' as='nmber'/>", "did you mean 'number'"),
        ("<VAR name='a' css='p' as='price'/>", "unknown form 'price'; the choices are text, plain, html"),
        ("<VAR name='a' column='x' label='y'/>", "both column and label"),
        ("<VAR name='a' css='p' response='y'/>", "both xpath or css and response"),
        ("<VAR name='a' css='p' match='(a'/>", "regular expression"),
        ("<VAR name=\u201ca\u201d css='p'/>", "curly quote"),
        ("<VAR name='a' xpath='//P[. = \u2018x\u2019]'/>", "curly quote"),
        ("<VAR name='a' jmespath='a[?b == \u2018x\u2019]'/>", "curly quote"),
        ("<VAR name='a' xpath='.'><DO css='p'/></VAR>", "holds no elements"),
        ("<EVENT service='Mian' css='a'/>", "did you mean 'Main'"),
        ("<EVENT service='Main' css='a' type='ONCLIK'/>", "did you mean 'ONCLICK'"),
        ("<EVENT service='Main' css='a' once='maybe'/>", "neither true nor false"),
        ("<EVENT service='Main' url='/{{page}}'/>", "-a page=VALUE"),
        ("<EVENT service='Main'/>", "needs one of"),
        ("<DO css='a' value='x'/>", "ONCHANGE"),
        ("<DO css='a' type='ONKEYPRESS'/>", "needs a key"),
        ("<DO css='a' max='3'/>", "repeat"),
        ("<DO css='a' repeat='true' max='0'/>", "above 0"),
        ("<FOREACH css='a' range='1..2'/>", "needs one of"),
        ("<FOREACH range='1-{{start}}'/>", "as in 1..20"),
        ("<FOREACH name='n' range='1..2'><VAR name='a' xpath='$n.city'/></FOREACH>", "no column 'city'"),
        ("<VAR name='a' xpath='$row.city'/>", "no variable"),
        ("<ELSE/>", "after the end of an IF"),
        ("<FOREACH css='a' into='b'><VAR name='a' css='a'/></FOREACH>", "nothing in this FOREACH emits"),
        ("<FOREACH css='a' into='b'><DO css='a'/><BODEDLET code='save'/></FOREACH>", 'shared="true"'),
        ("<DO css='a' repeat='1' into='b'><EVENT css='a' service='Main'/><BODEDLET code='save'/></DO>", "use DO"),
        ("<WAIT css='a' timeout='nan'/>", "seconds"),
        ("<BODEDLET code='os.system'/>", "BODED_BODEDLETS"),
        ("<BODEDLET code='Lost.dll'/>", "cannot be imported"),
        ("<SERVICE name='Inner'/>", "belongs directly in BODED"),
        ("</SERVICE><SERVICE name='Main'>", "line 1 has a service"),
        ("</SERVICE><INIT url='x' service='Main'/><SERVICE name='Other'>", "one INIT"),
    ],
)
def test_a_fault_is_named_with_its_line(step, cause):
    with pytest.raises(ScriptError) as raised:
        script(step)
    assert (raised.value.file, raised.value.line) == ("s.xml", 2)
    assert cause in raised.value.cause


def test_a_script_that_can_emit_nothing():
    text = (
        "<BODED><INIT url='x' service='A'/><SERVICE name='A'/><SERVICE name='B'>"
        "<BODEDLET code='save'/></SERVICE></BODED>"
    )
    with pytest.raises(ScriptError, match="emit nothing"):
        Script(text, "s.xml")


def test_a_name_may_come_from_the_environment():
    assert script("<DO url='{{key}}'/>", {"BODED_ARG_KEY": "k"}).from_environment == {"key": "k"}


NAMES = sorted({name for step in STEPS.values() for each in declared(step) for name in each.spellings})
VALUES = st.sampled_from(["Main", "true", "//a", "a", "3", "ONCHANGE", "save", "{{start}}"]) | st.text(
    "a/[]().$:{}*@,1 ", max_size=8
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(sorted(STEPS)), st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3))
def test_any_step_loads_or_is_refused(tag, attributes):
    try:
        loaded = script(f"<{tag} {' '.join(f'{name}={value!r}' for name, value in attributes.items())}/>")
    except ScriptError as error:
        assert error.line == 2
    else:
        assert loaded.steps[-1].tag == tag
