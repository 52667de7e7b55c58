"""Lists that lose rows unless ONSCROLL finds the right thing to scroll, in view and by small enough steps."""

import pytest

from tests.support.project import saved

ROWS = "<VAR name='out' css='li'/><BODEDLET code='rows'/>"
STEPWISE = f"<DO css='#widget' type='ONSCROLL' repeat='true'>{ROWS}</DO>"
TO_THE_END = f"<DO type='ONSCROLL' repeat='true'/>{ROWS}"
FAR_DOWN = "<div style='height:2000px'></div>"
DRAW = """<script>const draw = (y, count) => list.innerHTML = [...Array(30).keys()].slice(y / 40).slice(0, count)
  .map(n => `<li style='position:absolute;top:${list.offsetHeight > 200 ? n * 40 : 0}px'>${n}`).join('')</script>"""
RECYCLING = (
    DRAW
    + """<div id=widget><div id=pane style='height:200px;width:200px;overflow:auto'>%s
  <ul id=list style='height:1200px;margin:0;position:relative'></ul></div></div>
  <script>(pane.onscroll = () => draw(pane.scrollTop, %d))()</script>"""
)
WHEELED = (
    DRAW
    + """<div id=widget style='margin-left:2000px;width:200px'><ul id=list style='height:200px'></ul></div>
  <script>let y = 0; draw(0, 5); list.addEventListener('wheel', event => {
    event.preventDefault(); draw(y = Math.min(y + event.deltaY, 1000), 5) })</script>"""
)
GROWING = """<style>li {height: 200px}</style><ul id=list></ul><p id=end>end</p><script>
  new IntersectionObserver(entries => { for (let n = 0; n < 5; n++) if (entries.at(-1).isIntersecting
    && list.children.length < 30) list.innerHTML += `<li>${list.children.length}` }).observe(end)</script>"""
PANES = {
    "inside a widget": (RECYCLING % ("", 6), STEPWISE),
    "under a sticky heading": (
        FAR_DOWN + RECYCLING % ("<div style='position:sticky;top:0;height:100px;z-index:1'></div>", 3),
        STEPWISE,
    ),
    "small, and moved by the wheel": (FAR_DOWN + WHEELED, STEPWISE),
    "growing upwards": (
        "<style>div, ul {display: flex; flex-direction: column-reverse} li {flex: none}</style>"
        + f"<div id=widget style='height:300px;overflow:auto;overflow-anchor:none'>{GROWING}</div>",
        f"<DO css='#widget' type='ONSCROLL' repeat='true'/>{ROWS}",
    ),
    "beside a pane of links": (
        f"<div id=widget><nav style='float:right;height:700px;overflow:auto'>{FAR_DOWN}</nav>{GROWING}</div>",
        f"<DO css='#widget' type='ONSCROLL' repeat='true'/>{ROWS}",
    ),
}
FRAMES = {
    "recycling": (FAR_DOWN, 400, RECYCLING % ("", 6), STEPWISE),
    "growing": (FAR_DOWN, 400, GROWING, TO_THE_END),
    "taller than the screen": ("", 3000, GROWING, TO_THE_END),
}


@pytest.mark.parametrize("name", PANES)
def test_panes(project, site, name):
    page, steps = PANES[name]
    project.run(site({"/": "<!doctype html>" + page}).url, steps).expect(saved(*range(30)))


@pytest.mark.parametrize("flags", [[], ["--site-per-process"]], ids=["one process", "isolated"])
@pytest.mark.parametrize("name", FRAMES)
def test_frames_that_are_out_of_view(project, site, name, flags):
    above, height, page, steps = FRAMES[name]
    inner = site({"/": "<!doctype html>" + page})
    outer = site({"/": f"<!doctype html>{above}<iframe height={height} src={inner.other_host_url}></iframe>"})
    result = project.run(
        outer.url, f"<FRAME css='iframe'>{steps}</FRAME>", {"PLAYWRIGHT_LAUNCH_OPTIONS": {"args": flags}}
    )
    result.expect(saved(*range(30)))
