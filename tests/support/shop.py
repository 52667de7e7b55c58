"""The stand-in for shop.example, on which the examples in the docs run."""

from tests.support.server import Answer, as_json

SEARCH = """<div style='position:fixed;inset:0'><button id=accept onclick='parentNode.remove()'>OK</button></div>
  <form onsubmit="hits.innerHTML = ['Small ', 'Large '].map(size =>
    `<p class=hit>${size}${query.value}`).join(''); return false">
  <input id=query><button id=go>Go</button></form><div id=hits></div>"""
PRODUCT = """<select id=size onchange='price.textContent = parseInt(value) * 2'><option>20 cm<option>28 cm</select>
  <p id=price></p><star-rating></star-rating><iframe srcdoc='<p>Heavy<p>Even heat'></iframe>
  <div id=menu onmouseenter="innerHTML += `<b class=help onclick='confirm(1) &&
    window.open(&quot;/help&quot;)'>Help</b>`">Menu</div>
  <script>fetch('/api/product');
  document.querySelector('star-rating').attachShadow({mode: 'open'}).innerHTML = '<b>4</b>'</script>"""
LIST = """<!doctype html><ul id=list></ul><button id=more>More</button><script>
  (more.onclick = () => list.children.length < 80 && (list.innerHTML += '<li style="height:90px">pan'.repeat(10)))();
  onscroll = () => list.children.length >= 30 && scrollY + innerHeight >= document.body.offsetHeight &&
    more.onclick()</script>"""
STOCK = """<div id=pane style='height:100px;overflow:auto'>
    <div id=rows style='height:1000px;position:relative'></div></div><script>
  (pane.onscroll = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map(n =>
    n + (pane.scrollTop / 20 | 0)).filter(n => n < 50).map(n =>
    `<div class='row ${n % 20 ? '' : 'low'}'
      style='position:absolute;top:${n * 20}px'>Shelf ${n}</div>`).join(''))()</script>"""
PRICES = """<script type=application/ld+json>{"brand": {"name": "Hearth"}}</script><p><b>Valid from:</b> 03/04/2024
  <table><tr><th>Range<th>Pan<th>Price<tr><td rowspan=2>Copper<td>No. 1, 20 cm<td>&pound;1,099.50
  <tr><td>No. 2, 28 cm<td>Ask us</table>"""
CHAT = """<div id=chat style='height:200px;overflow:auto'></div><script>(chat.onscroll = () => {
  if (chat.scrollTop || chat.children.length == 30) return;
  chat.insertAdjacentHTML('afterbegin', '<p style="height:50px;margin:0">hello'.repeat(10));
  chat.scrollTop = 500 })()</script>"""
QUOTE = """<input id=parts type=file><input id=amount type=range max=10><canvas></canvas><script>const chart = {};
  onchange = async () => chart.totals = Object.fromEntries((await parts.files[0].text()).split('\\n')
    .map((part, n) => [part, (n + 1) * 10 * amount.value]))</script>"""
REPORT = """<script>const poll = setInterval(async () => await (await fetch('/api/report')).json()
  && (clearInterval(poll), document.body.innerHTML =
    '<a class=ready href=/sales.csv>Download</a>'), 300)</script><body>"""
OPINIONS = """<h1>Pan</h1><li><b>Oslo</b><button value=Heavy>Read</button>
  <li><b>Brno</b><button value='Even heat'>Read</button></li>
  <dialog id=box><p id=words></p><form method=dialog><button>Close</button></form></dialog>
  <script>onclick = ({target}) => target.value && (words.textContent = target.value, box.showModal())</script>"""

CONSOLE = """<pre id=query contenteditable>select 1</pre><button id=run>Run</button><p id=state></p><script>
  run.onclick = async () => {
    for (const part of [1, 2]) await fetch(`/api/rows?part=${part}&query=${encodeURIComponent(query.innerText)}`);
    state.textContent = 'Done' }</script>"""


def shop(list_page):
    session = {"polls": 0}

    def login(asked):
        if asked.query == {"user": "demo", "password": "sesame"}:
            return Answer(status=303, headers={"Location": "/orders", "Set-Cookie": "session=open"})
        return "<form method=post><input name=user><input name=password type=password><button>Log in</button></form>"

    def poll(asked):
        session["polls"] += 1
        return as_json(session["polls"] > 4)

    def choose(asked):
        session["region"] = asked.query["region"]
        return "<a class=stores href=/stores>Stores</a>"

    def reviews(asked):
        html, after = ("Even heat", None) if asked.query else ("<b>Heavy</b>", "/api/reviews?page=2")
        return as_json({"reviews": [{"html": html}], "next": after})

    wiki = "<a href=a>a</a><a href=b>b</a><a href=gone>gone</a><a href=http://localhost:1/>away</a>"
    return {
        "/pans": list_page,
        "/login": login,
        "/orders": lambda asked: "<p class=order>A-1<p class=order>A-2" * (asked.cookies.get("session") == "open"),
        "/account": lambda asked: Answer(status=302, headers={"Location": "/orders" if asked.cookies else "/login"}),
        "/search": SEARCH,
        "/product": PRODUCT,
        "/api/product": as_json({"stock": {"count": 7}}),
        "/console": CONSOLE,
        "/api/rows": lambda asked: as_json({"rows": [f"{asked.query['query'].split()[-1]} {asked.query['part']}"]}),
        "/lot/1": "<p class=sold>Sold",
        "/lot/3": "<p class=bid>Bid 40",
        "/opinions": OPINIONS,
        "/prices": PRICES,
        "/api/reviews": reviews,
        "/help": "<h1>Help</h1>",
        "/list": LIST,
        "/stock": STOCK,
        "/chat": CHAT,
        "/quote": QUOTE,
        "/report": REPORT,
        "/api/report": poll,
        "/sales.csv": Answer("pans,2", type="text/csv"),
        "/regions": "<a href=/choose?region=north>N</a><a href=/choose?region=south>S</a>",
        "/choose": choose,
        "/stores": lambda asked: f"<h1>{session['region']}</h1>",
        "/news": "<a href=/wiki/a>a</a><a href=/wiki/b>b</a><a href=/wiki/b?from=banner>b</a>",
        "/wiki/a": f"<h1>a</h1>{wiki}",
        "/wiki/b": f"<h1>b</h1>{wiki}",
    }
