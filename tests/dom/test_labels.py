import pytest

from serrano_scrapy.dom.labels import labelled
from serrano_scrapy.dom.page import Page
from serrano_scrapy.dom.reading import unconcealed_text

BY_STRUCTURE = {
    "<dl><dt>Colour<dd>red<dt>WEIGHT:<dt>Mass<dd>2 kg<dd>4 lb<dt>Size<dd>9</dl>": ["2 kg", "4 lb"],
    "<table><tr><th>Colour<td>red<th>Weight<td>2 kg<th>Size<td>9</table>": ["2 kg"],
    "<table><tr><td><b>Weight</b><td>:<td>2 kg<td>more</table>": ["2 kg"],
    "<table><tr><th>Weight<th>Size<tr><td>2 kg<td>9<tr><td>3 kg<td>8</table>": ["2 kg", "3 kg"],
    "<p><b>Colour:</b> red <b>Weight:</b> 2 <i>kg</i> <b>Size:</b> 9": ["2 kg"],
    "<p><b>Weight</b>: 2 kg<br>more": ["2 kg"],
    "<p><b>Weight:</b><br>2 kg<br>more": ["2 kg"],
    "<p>Colour: red<br>Weight: 2 kg<br>Size: 9": ["2 kg"],
    "<p>Colour: red | Weight: 2 kg | Size: 9": ["2 kg"],
    "<p>Weight: <a>2 kg</a> Size: <a>9</a>": ["2 kg"],
    "<li>Weight <b>2 kg</b><li>Weight: 3 kg": ["3 kg"],
    "<li>Weight: 2 kg<li>Weight: 3 kg": ["2 kg", "3 kg"],
    "<label for=w>Weight *</label><p><input id=w value='2 kg'>": ["2 kg"],
    "<label>Weight <select><option>1 kg<option selected>2 kg</select></label>": ["2 kg"],
    "<i id=w>Weight</i><i>x</i><i aria-labelledby=w>2 kg</i>": ["2 kg"],
    "<div><div>2 kg</div><div><span>Weight</span></div></div><div>9</div>": ["2 kg"],
    "<div><span>Weight</span><input value='2 kg'></div>": ["2 kg"],
    "<div><i>Colour</i><i>red</i><i>Weight</i><i>2 kg</i></div>": ["2 kg"],
    "<h3>Weight</h3><p>2 kg<h3>Size</h3><p>9": ["2 kg"],
    "<nav><a>Weight</a><a>Size</a></nav><p hidden>Weight: 0<dl><dt>Weight<dd>2 kg</dl>": ["2 kg"],
    "<p><b>Weight:</b> <b>Size:</b> 9": [],
    "<div><i class=k>Weight</i><i class=k>Size</i><i>9</i></div>": [],
    "<div><p>Weight</p><span></span></div><div><p>Size</p><span>9</span></div>": [],
    "<div><p>Size</p><span>9</span></div><div><p>Weight</p><span></span></div><p>Footer": [],
    "<div><p class=k>Weight</p></div><div><p class=k>Size</p><span>9</span></div>": [],
    "<u class=w><div><p>Weight</p><i></i></div></u><u class=s><div><p>Size</p><i>9</i></div></u>": [],
    "<div><p>Weight</p><span></span><p>Size</p><span>9</span></div>": [],
    "<div><span>Weight</span></div><div><span>2</span> <span>kg</span></div>": ["2 kg"],
    "<div><span>Weight</span><i></i></div><div><span>2 kg</span><i></i></div>": ["2 kg"],
    "<p>Weight limit: 5 kg<p>Net weight: 1 kg<p>Weight matters": [],
}


@pytest.mark.parametrize("html", BY_STRUCTURE)
def test_a_label_by_structure(html):
    page = Page.from_html(html, "http://shop.example/")
    assert [unconcealed_text(page, each.value) for each in labelled(page, page.root, "Weight")] == BY_STRUCTURE[html]
