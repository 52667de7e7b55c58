"""A market stall whose goods are shown in several ways. Every page has a script."""

import json
import random
from html import escape

from tests.support.server import Answer, as_json

APP = """<div id=list></div><div id=pane></div><script>
const get = url => fetch(url).then(reply => reply.json());
function add(parent, tag, className, textContent, onclick) {
  parent.append(Object.assign(document.createElement(tag), {className, textContent, onclick}));
}
async function show(id) {
  const good = await get('/data/good/' + id);
  pane.replaceChildren();
  add(pane, 'b', 'title', good.title);
  add(pane, 'b', 'cost', good.cost);
  add(pane, 'b', 'dollars', '$' + (good.cents / 100).toFixed(2));
  good.tags.forEach(tag => add(pane, 'i', 'tag', tag));
}
async function turn(from) {
  const {goods, total} = await get('/data/goods?from=' + from);
  list.replaceChildren();
  goods.forEach(good => add(list, 'button', 'good', good.title, () => show(good.code)));
  if (from + goods.length < total) add(list, 'button', 'on', 'On', () => turn(from + goods.length));
}
turn(0);
</script>"""
ROUTER = """<script>onclick = async event => {
  event.preventDefault();
  history.pushState(null, '', event.target.href);
  document.body.innerHTML = await (await fetch(location.href)).text();
}</script>"""
DRAWERS = """<p id=pane></p><script>onclick = async ({target}) => {
  const reply = await fetch('/open', {method: 'POST', body: target.textContent});
  pane.innerHTML = await reply.text();
}</script>"""
SALE = "<script>cost.textContent = '0.01'</script>"


class Stall:
    def __init__(self, seed=1, size=6, per_page=3):
        rng = random.Random(seed)
        self.per_page = per_page
        self.goods = {
            str(code): {
                "title": f"{rng.choice(['pear', 'fig & nut', 'açaí'])} {rng.randrange(10**6)}",
                "cost": f"{rng.randrange(100, 9999) / 100:.2f}",
                "cents": rng.randrange(1000, 9999),
                "tags": [f"tag{rng.randrange(99)}" for _ in range(rng.randrange(1, 3))],
            }
            for code in rng.sample(range(1000, 9999), size)
        }

    def items(self, *fields):
        return [{name: good[name] for name in fields} for good in self.goods.values()]

    def links(self, kind):
        return "".join(f"<a class=good href=/{kind}/{code}>{code}</a>" for code in self.goods)

    def __call__(self, asked):
        match asked.path.strip("/").split("/"):
            case ["robots.txt"]:
                return Answer("User-agent: *\nDisallow: /data/good/\n", type="text/plain")
            case ["app"]:
                return APP
            case ["data", "goods"]:
                listed = [{"code": int(code), "title": good["title"]} for code, good in self.goods.items()]
                return as_json({"goods": listed[int(asked.query["from"]) :][: self.per_page], "total": len(listed)})
            case ["data", "good", code]:
                return as_json(self.goods[code])
            case ["routed"]:
                return self.links("plain") + ROUTER
            case ["drawers"]:
                return "".join(f"<button class=good>{code}</button>" for code in self.goods) + DRAWERS
            case ["open"]:
                return self._markup(asked.body.decode())
            case [kind]:
                return self.links(kind)
            case ["plain", code]:
                return self._markup(code) + "<script>document.title = 'Stall'</script>"
            case ["sale", code]:
                return self._markup(code) + (SALE if list(self.goods).index(code) % 7 == 6 else "<script>0</script>")
            case ["filled", code]:
                fill = "then(reply => reply.json()).then(good => {title.append(good.title); cost.append(good.cost)})"
                request = f"fetch({json.dumps(f'/data/good/{code}')})"
                return f"<b id=title class=title></b><b id=cost class=cost></b><script>{request}.{fill}</script>"

    def _markup(self, code):
        good = self.goods[code]
        return f"<b class=title>{escape(good['title'])}</b><b id=cost class=cost>{good['cost']}</b>"
