"""Pick mode, from the clicks to the saved file's crawl. tests/infer has more pages, without a browser."""

import json

from tests.playground.cases import Case, check_cases
from tests.support.server import Answer

SEEDS = ["Basil", "Chard", "Dill", "Endive", "Fennel", "Garlic", "Kale", "Leek"]
PRICES = {"Basil": "€3", "Dill": "€4", "Endive": "€5", "Garlic": "€2"}
STYLE = "<style>main{display:flex} main>*{width:200px;position:relative} img{width:90px;height:60px}</style>"


def shop(card):
    """Two pages of four cards."""

    def page(asked):
        first = int(asked.query.get("from", 0))
        cards = "".join(f"<div class=css-c4rd77>{card(name)}</div>" for name in SEEDS[first : first + 4])
        return f"{STYLE}<main>{cards}</main>" + "<p><a class=on href=?from=4>Next</a>" * (not first)

    return page


def priced(name, otherwise=""):
    return f"<span class=css-pr1c3x>{PRICES[name]}</span>" if name in PRICES else otherwise


def reduced(name):
    if name == "Endive":
        return f"<p class=css-l1n3aa><s>€9</s> <span class=css-l0w3rr>{PRICES[name]}</span></p>"
    return f"<p class=css-l1n3aa>{priced(name)}</p>" * (name in PRICES)


def names_and_prices(user):
    user.pick("h3", ("h3", 1), "span.css-pr1c3x")
    user.act("a.on")


def images(choice=None):
    def clicks(user):
        user.pick("img", ("img", 1))
        if choice:
            user.press(choice)

    return clicks


def table(*lines):
    return "<table><thead><tr><th>Tree<th>Age</thead>" + "".join(f"<tr>{line}" for line in lines) + "</table>"


def trees(text):
    return [dict(zip(("tree", "age"), row.split(), strict=True)) for row in text.split(",")]


def typed(user):
    user.pick("td", ("td", 2))
    user.press("Date")
    user.pick(("td", 1))
    user.press("Number")


def without_adverts(user):
    user.pick("b", ("b", 2), ("b", 1))
    assert user.sees("#card").startswith("Left out: 2 records")


def in_frame(user):
    user.pick("iframe")
    assert user.sees("#crumbs").endswith("Frame")
    names_and_prices(user)


def take(offer):
    return lambda user: user.press(offer)


WITH_PRICES = [{"title": name, "price": PRICES.get(name)} for name in SEEDS]
GRID = "<div style=display:flex class=row>" + "<div class=col><div class=card><h3>Pot {}</h3>Clay</div></div>" * 2
PRODUCT = {"@type": "Product", "name": "Hoe", "offers": {"price": 12.5}}
CASES = {
    "note": Case(
        shop(lambda name: f"<h3>{name}</h3>{priced(name)}<span class=css-n0t3zz>Sow in May</span>"),
        names_and_prices,
        WITH_PRICES,
    ),
    "badge": Case(
        shop(lambda name: "<span class=css-b4dg3z>Rare</span>" * (name == "Kale") + f"<h3>{name}</h3>{priced(name)}"),
        names_and_prices,
        WITH_PRICES,
    ),
    "gone": Case(
        shop(lambda name: f"<h3>{name}</h3>{priced(name, '<span class=css-g0n3zz>None left</span>')}"),
        names_and_prices,
        WITH_PRICES,
    ),
    "reduced": Case(shop(lambda name: f"<h3>{name}</h3>{reduced(name)}"), names_and_prices, WITH_PRICES),
    "tables": Case(
        "".join(table(f"<td>A{n}<td>1", f"<td>B{n}<td>2") for n in range(3)),
        lambda user: user.pick("td", ("td", 2)),
        [{"tree": f"{letter}{n}"} for n in range(3) for letter in "AB"],
    ),
    "grid": Case(
        "".join(GRID.format(n, n + 1) + "</div>" for n in (0, 2, 4)),
        lambda user: user.pick("h3", ("h3", 1)),
        [{"title": f"Pot {n}"} for n in range(6)],
    ),
    "links": Case(
        table("<td><a href=/1>Oak</a><td>8", "<td>Yew<td>7", "<td><a href=/2>Elm</a><td>9"),
        lambda user: user.pick("a", ("a", 1), ("td", 1)),
        trees("Oak 8,Yew 7,Elm 9"),
    ),
    "spans": Case(
        table("<td rowspan=2>Oak<td>8", "<td>6", "<td>Elm<td>9"),
        lambda user: user.pick(("td", 1), ("td", 2), "td"),
        trees("Oak 8,Oak 6,Elm 9"),
    ),
    "headed": Case(
        table("<th>Oak<td>8", "<th>Elm<td>9"),
        lambda user: user.pick("td", ("td", 1), ("th", 2)),
        trees("Oak 8,Elm 9"),
    ),
    "lazy": Case(
        shop(lambda name: f"<img src='data:,' alt='' srcset='/pot.svg?{name} 1x, /big.svg 2x' style=display:block>"),
        images(),
        [{"image": f"{{url}}/pot.svg?{name}"} for name in SEEDS[:4]],
    ),
    "covered": Case(
        shop(lambda name: f"<a href=/{name}><img src=/pot.svg><span style='position:absolute;inset:0'></span></a>"),
        images("Link"),
        [{"image": f"{{url}}/{name}"} for name in SEEDS[:4]],
    ),
    "filled": Case(
        "<dl><dt>Sown<dd>April</dl><input name=depth value=2cm>",
        lambda user: user.pick("input", "dd"),
        [{"depth": "2cm", "sown": "April"}],
    ),
    "typed": Case(
        table("<td>3 May 2020<td>1,200", "<td>2021-06-04<td>7"),
        typed,
        [{"tree": "2020-05-03", "age": 1200}, {"tree": "2021-06-04", "age": 7}],
    ),
    "adverts": Case(
        "".join(f"<p class='hit {'paid' * (n in (1, 4))}'><b>{name}</b> seed" for n, name in enumerate(SEEDS[:5])),
        without_adverts,
        [{"text": name} for name in ("Basil", "Dill", "Endive")],
    ),
    "frame": Case("<h1>Shop</h1><iframe src=/gone width=900 height=300></iframe>", in_frame, WITH_PRICES),
    "offered": Case(
        shop(lambda name: f"<h3><a href=/{name}>{name}</a></h3>{priced(name)}<button>Buy</button>"),
        take("Take the list"),
        [
            {"title": name, "price": int(PRICES[name][1:]) if name in PRICES else None, "url": f"{{url}}/{name}"}
            for name in SEEDS
        ],
    ),
    "described": Case(
        f"<h1>Hoe</h1><script type=application/ld+json>{json.dumps(PRODUCT)}</script>",
        take("Take its Product (JSON-LD)"),
        [{"name": "Hoe", "offers_price": 12.5}],
    ),
}


def test_the_saved_script_gives_what_was_picked(site, project, play):
    pot = Answer("<svg xmlns='http://www.w3.org/2000/svg'/>", type="image/svg+xml")
    check_cases(CASES, site, project, play, {"/pot.svg": pot})
