"""The same scripts crawl one shop, written on React, on Vue and on jQuery."""

import pytest

from tests.frameworks.bundle import ENTRIES
from tests.frameworks.shop import LOGIN, ORDERS, Shop
from tests.support.project import click_each

NAMES = "<VAR name='name' css='a.product'/><BODEDLET code='rows'/>"
PRODUCT = "<VAR name='name' css='h1' take='first'/><VAR name='price' css='#price' take='first'/>"
SAVE = "<BODEDLET code='save'/>"


@pytest.fixture(params=ENTRIES)
def shop(request, bundles):
    return Shop(bundles, request.param, count=23)


@pytest.fixture
def server(site, shop):
    return site(shop)


def fields(products, *names, **more):
    return [{name: str(product[name]) for name in names} | more for product in products]


def assert_asked_once(server, *api_calls):
    """Nothing but the first document, these calls and the bundles, and none of them twice."""
    asked = ["?".join(filter(None, [each.path, "&".join(map("=".join, each.query.items()))])) for each in server.log]
    assets = {path for path in asked if path.startswith("/assets/")}
    assert sorted(asked) == sorted([asked[0], *assets, *(f"/api/{call}" for call in api_calls)])


def deep_link(shop, server, route):
    return f"{server.url}/#{route}" if shop.app == "jquery" else server.url + route


def pages(*numbers):
    return [f"products?page={number}" for number in numbers]


def test_list_and_lazy_detail_pages(project, shop, server):
    main = f"{click_each('a.product')}<EVENT service='Main' css='#next'/>"
    project.run(server.url, main, Leaf=PRODUCT + SAVE).expect(fields(shop.products, "name", "price"))
    assert_asked_once(server, *pages(1, 2, 3), *(f"product/{each['id']}" for each in shop.products))


def test_deep_link_and_css_transition(project, shop, server):
    main = f"{PRODUCT}<DO css='#open'/><VAR name='stock' css='#drawer' take='first'/>{SAVE}"
    project.run(deep_link(shop, server, "/product/7"), main).expect(
        fields([shop.products[7]], "name", "price", "stock")
    )
    assert_asked_once(server, "product/7", "stock/7")


def test_debounced_search_with_each_option(project, shop, server):
    main = f"""<DO xpath="//A[.='search']"/><DO css='#q' type='ONCHANGE' value='Birch'/>{NAMES}
        <FOREACH from='//OPTION[position() > 1]'>
          <VAR name='kind' xpath='string(@value)'/><EVENT service='Leaf' xpath='.' type='ONCHANGE'/>
        </FOREACH>"""
    by_kind = fields(shop.search("birch", "tool") + shop.search("birch", "toy"), "name", "kind")
    project.run(server.url, main, Leaf=NAMES).expect(fields(shop.search("birch"), "name") + by_kind)
    assert_asked_once(server, *pages(1), "search?q=birch", "search?q=birch&kind=tool", "search?q=birch&kind=toy")


def test_list_that_loads_as_it_is_scrolled(project, shop, server):
    main = f"<DO type='ONSCROLL' repeat='true'/>{NAMES}"
    project.run(deep_link(shop, server, "/feed"), main).expect(fields(shop.products, "name"))
    assert_asked_once(server, *pages(1, 2, 3))


def test_login_holds_in_every_replica(project, server):
    main = """<DO xpath="//A[.='login']"/>
        <DO css='#user' type='ONCHANGE' value='{{user}}'/><DO css='#password' type='ONCHANGE' value='{{password}}'/>
        <EVENT service='Account' css='#enter'/>"""
    leaf = f"<VAR name='total' xpath='number(//*[@id=\"total\"])'/>{SAVE}"
    result = project.run(server.url, main, arguments=LOGIN, Account=click_each(".order"), Leaf=leaf)
    result.expect([{"total": total} for total in ORDERS.values()])
    assert LOGIN["password"] not in result.output
    assert_asked_once(server, *pages(1), "login", "orders", *(f"order/{name}" for name in ORDERS))
