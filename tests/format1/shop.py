"""The site of the samples in stored/. It is reached as a proxy, so that stored URLs hold on any port."""

import json
from pathlib import Path

from tests.support.server import Answer, as_json

STORED = Path(__file__).with_name("stored")
ARGUMENTS = {"start": "http://shop.invalid", "user": "ann@shop", "code": 'Qx7 "ž&', "token": "T0k-3n-Zz9"}
PAGES = 5
# What the page draws by chance must be the same in a replay: each request shows it, beside the server's copy.
APP = """<!doctype html><meta charset=utf-8><input id=user><input id=code type=password><b id=enter>enter</b><h1></h1>
<p id=out></p><ul id=list></ul><b id=basket>basket</b><b id=buy>buy</b><a id=help href=/help>help</a>
<b id=next>next</b><script>
let page = 0, drawn, login;
const post = async (url, data) => (await fetch(url, {method: 'POST', body: JSON.stringify(data)})).json();
const get = async url => (await fetch(`${url}&drawn=${drawn}&known=${login.drawn}`)).json();
enter.onclick = async () => {
  drawn = Math.random() + '-' + crypto.getRandomValues(new Uint32Array(1));
  login = await post('/login' + location.search, {user: user.value, code: code.value, drawn});
  document.querySelector('h1').textContent = login.user;
};
basket.onclick = () => out.textContent = 'one thing';
buy.onclick = async () => {
  await post('/order' + location.search, {code: login.code});
  out.textContent = await get('/receipt?');
};
next.onclick = async ({target}) => {
  list.innerHTML = (await get('/list?page=' + ++page)).map(name => `<li id=r${Math.random()}>${name}`).join('');
  if (page == PAGES) target.remove();
};
list.onclick = async ({target}) => {
  out.textContent = await post(`/detail?drawn=${drawn}&known=${login.drawn}`, [target.textContent, login.code]);
};
</script>""".replace("PAGES", str(PAGES))
TEXTS = ["one thing", "paid", "terms", "help", *(f"{page}{row}!" for page in range(1, PAGES + 1) for row in "ab")]
ITEMS = [{"account": ARGUMENTS["user"], "text": text} for text in TEXTS]


def shop(asked):
    if asked.query.get("drawn") != asked.query.get("known"):
        return Answer(status=403)
    match asked.path:
        case "/":
            return APP
        case "/login" | "/order":
            return as_json(json.loads(asked.body), headers={"Set-Cookie": "session=open"})
        case "/terms" | "/help":
            return f"<p id=out>{asked.path[1:]}"
        case _ if asked.cookies.get("session") != "open":
            return Answer(status=401)
        case "/list":
            return as_json([asked.query["page"] + row for row in "ab"])
        case "/detail":
            name, code = json.loads(asked.body)
            return as_json(name + "!") if code == ARGUMENTS["code"] else Answer(status=403)
        case "/receipt":
            return as_json("paid")
