"""A shop behind a login, with a search, pages of results and a page for each product."""

from tests.support.server import Answer

PASSWORD = "rhubarb & custard"
PRODUCTS = [f"Teapot {letter}" for letter in "ABCDE"]
LOGIN = """<form method=post action=/login>
<input name=user> <input name=secret type=password>
<select name=branch><option value=n>North<option value=s>South</select>
<button>Sign in</button></form>"""


def log_in(asked):
    if asked.query != {"user": "ann", "secret": PASSWORD, "branch": "s"}:
        return LOGIN
    return Answer(status=303, headers={"Location": "/list", "Set-Cookie": "user=ann"})


def listing(asked):
    if "user" not in asked.cookies:
        return LOGIN
    first = int(asked.query.get("from", 0))
    cards = "".join(
        f"<div class=css-9xk2p1><h2><a href=/product?n={n}>{name}</a></h2><b class='mt-2 price'>{n + 3}</b></div>"
        for n, name in list(enumerate(PRODUCTS))[first : first + 3]
    )
    pager = "<a class=page href=/list>Previous</a>" if first else "<a class=page href=/list?from=3>Next</a>"
    return f"<h1>Teapots</h1>{cards}<p>{pager}</p>"


def product(asked):
    return f"<dl><dt>Colour<dd>blue<dt>Cups held<dd>{int(asked.query['n']) + 2}</dl>"


SHOP = {"/": LOGIN, "/login": log_in, "/list": listing, "/product": product}
