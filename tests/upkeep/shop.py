"""A paged two-level shop whose content, class names and layout can each be changed."""

from dataclasses import dataclass, field

WORDS = ["Amber", "Birch", "Cedar", "Dune", "Elm", "Fern", "Grove", "Heath", "Iris", "Juniper", "Kelp"]
CLASSES = ("menu", "section", "card", "name", "maker", "price", "sale", "prev", "next", "crumb")
RENAMED = {name: f"{word.lower()}-box" for name, word in zip(CLASSES, WORDS, strict=False)}

SCRIPT = """<BODED>
<INIT url="{{start}}" service="Home"/>
<SERVICE name="Home">
  <FOREACH css="a.section">
    <VAR name="section" xpath="string(.)"/>
    <EVENT service="List" xpath="."/>
  </FOREACH>
</SERVICE>
<SERVICE name="List">
  <FOREACH css=".card">
    <VAR name="name" css=".name::text" take="first"/>
    <VAR name="link" xpath=".//a[@class='name']/@href" take="first"/>
    <VAR name="maker" xpath="string(.//span[@class='maker'])"/>
    <VAR name="price" css=".price" take="first"/>
    <VAR name="sale" css=".sale" take="first"/>
    <BODEDLET code="save"/>
  </FOREACH>
  <EVENT service="List" css="a.next"/>
</SERVICE>
</BODED>
"""
UNIT = """{
  "each": ".card",
  "result": {
    "name": ["=.name"], // a comment
    "price": ["=.price::text"],
    "seen": [["!date"], [">!call", "getTime"]]
  }
}
"""


@dataclass
class Shop:
    sections: int = 3
    cards: int = 5
    pages: int = 2
    season: int = 0
    has_sales: bool = True
    price: str = "${}.50"
    wrap: str = "{}"
    names: dict = field(default_factory=dict)

    def __call__(self, asked):
        body = self.listing(int(asked.query["s"]), int(asked.query.get("p", 1))) if "s" in asked.query else self.home()
        page = f"<header><a class='crumb' href='/'>Shop</a><a href='/help'>Help</a></header>{self.wrap.format(body)}"
        for old, new in self.names.items():
            page = page.replace(f"class='{old}'", f"class='{new}'")
        return page + "<footer><ul><li><a href='/terms'>Terms</a><li><a href='/jobs'>Jobs</a></ul></footer>"

    def word(self, number):
        return WORDS[number % len(WORDS)] + "ish" * self.season

    def home(self):
        links = (f"<li><a class='section' href='/?s={n}'>{self.word(n)} goods</a>" for n in range(self.sections))
        return f"<ul class='menu'>{''.join(links)}</ul>"

    def listing(self, section, page):
        first = (section * self.pages + page) * self.cards + self.season * 1000
        cards = "".join(map(self.card, range(first, first + self.cards)))
        pager = f"<a class='prev' href='/?s={section}&p={page - 1}'>Previous</a>" * (page > 1)
        pager += f"<a class='next' href='/?s={section}&p={page + 1}'>Next</a>" * (page < self.pages)
        return f"<main>{cards}</main><nav>{pager}</nav>"

    def card(self, n):
        sale = "<span class='sale'>Sale</span>" * (self.has_sales and n % 11 == 0)
        return (
            f"<div class='card'><a class='name' href='/item/{n}'>{self.word(n)} lamp {n}</a>"
            f"<span class='maker'>{self.word(n + 3)} Works</span>"
            f"<span class='price'>{self.price.format(n)}</span>{sale}</div>"
        )
